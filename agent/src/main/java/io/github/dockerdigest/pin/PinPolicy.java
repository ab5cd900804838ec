package io.github.dockerdigest.pin;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.pin.scan.Occurrence;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.VersionRange;
import java.util.Optional;

/**
 * Decides what a run may change in each reference.
 *
 * @param general the keys from flags and settings, which a comment overrides
 */
record PinPolicy(boolean add, UpdatePolicy general) {
  /** Whether the run looks at this reference, and reports it. */
  boolean covers(Occurrence occurrence) {
    return add || !occurrence.isUnpinned() || range(occurrence).isPresent();
  }

  /** The reference, if the run keeps up its digest. */
  Optional<Reference> pinned(Occurrence occurrence) {
    return occurrence.editable().filter(image -> add || image.digest() != null);
  }

  /** A range that does not apply to the tag is passed over, unless a comment asks for it. */
  Optional<VersionRange> range(Occurrence occurrence) {
    Reference image = occurrence.image();
    return VersionRange.of(occurrence.comment().over(general))
        .filter(
            range ->
                occurrence.comment().find(PolicyKey.TRACK).isPresent()
                    || (image != null && image.tag() != null && range.appliesTo(image.tag())));
  }
}
