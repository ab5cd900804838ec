package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.PreviousTag;
import org.jspecify.annotations.Nullable;

/** A {@link PreviousTag} on disk. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record StoredPreviousTag(Reference name, @Nullable Digest id, @Nullable Reference declared) {
  static StoredPreviousTag of(PreviousTag tag) {
    return new StoredPreviousTag(tag.name(), tag.id(), tag.declared());
  }

  PreviousTag toPreviousTag() {
    return new PreviousTag(requireNonNull(name), id, declared);
  }
}
