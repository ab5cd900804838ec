package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.PreviousTag;

/** A {@link PreviousTag} on disk. */
record StoredPreviousTag(Reference name, Digest id) {
  static StoredPreviousTag of(PreviousTag tag) {
    return new StoredPreviousTag(tag.name(), tag.id());
  }

  PreviousTag toPreviousTag() {
    return new PreviousTag(requireNonNull(name), requireNonNull(id));
  }
}
