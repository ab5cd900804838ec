package io.github.dockerdigest.pin;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.pin.scan.Occurrence;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.VersionRange;
import java.util.Optional;

/**
 * Decides whether the {@code pin} command may change a reference's digest, its tag or both.
 *
 * @param add whether to add a digest to references that have none
 * @param general the version tracking options from flags and settings, which a {@code
 *     docker-digest:} comment in the file overrides
 */
record PinPolicy(boolean add, UpdatePolicy general) {
  /** Whether the run looks at this reference, and reports it. */
  boolean covers(Occurrence occurrence) {
    return add || !occurrence.isUnpinned() || range(occurrence).isPresent();
  }

  /** The reference, if its digest is to be added or updated. */
  Optional<Reference> pinned(Occurrence occurrence) {
    return occurrence.editable().filter(image -> add || image.digest() != null);
  }

  /**
   * The versions that the tag may move to. A range that does not apply to the tag is ignored,
   * unless a comment on this reference sets {@code track}.
   */
  Optional<VersionRange> range(Occurrence occurrence) {
    Reference image = occurrence.image();
    return VersionRange.of(occurrence.commentOptions().over(general))
        .filter(
            range ->
                occurrence.commentOptions().find(PolicyKey.TRACK).isPresent()
                    || (image != null && image.tag() != null && range.appliesTo(image.tag())));
  }
}
