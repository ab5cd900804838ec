package io.github.dockerdigest.observe;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.DeployState;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.ObservedImage.ObservedTag;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.workload.HostImages;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the images that a tag pointed at earlier on this host. Those that a rollback can restore
 * are kept under a name of their own; see {@link DeployState.Kept}.
 */
record PreviousImages(HostImages images, ImageSpec spec, ImageRecord record) {

  /** Newest first. If {@code rollback --to} names a digest, only that {@code chosen} image. */
  List<LocalImage> forRollback(@Nullable Digest chosen) {
    if (spec.origin() == Origin.ROLLBACK && chosen != null) {
      return images.findByDigest(spec.repository(), chosen, record.deployed().keptIds()).stream()
          .toList();
    }
    Stream<Digest> ids =
        Stream.concat(
            record.deployed().last().fallbacks().stream()
                .filter(any -> spec.origin() != Origin.ROLLBACK)
                .map(JournalEntry.Source::id),
            record.deployed().keptIds().filter(any -> spec.origin() != Origin.PROBATION));
    return spec.isRollback()
        ? ids.flatMap(id -> images.find(id, null).stream()).toList()
        : List.of();
  }

  /** Whether Puppet declares a digest that this host has deployed before. */
  boolean includesDeclared(@Nullable ObservedTag tag) {
    Digest declared = spec.ensure().digest();
    if (declared == null) {
      return false;
    }
    if (record.deployed().servicesBefore().values().stream()
        .anyMatch(before -> declared.equals(before.digest()))) {
      return true;
    }
    ImageVersion pinned = tag == null ? null : tag.upstream().offered();
    return pinned != null
        && record
            .deployed()
            .keptIds()
            .flatMap(id -> images.find(id, null).stream())
            .anyMatch(image -> image.content().sameAs(pinned.content()));
  }
}
