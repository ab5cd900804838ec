package io.github.dockerdigest.pin;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageTree.Leaf;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.plan.Difference;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.resolve.RemoteImages;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares the images behind two digests. Docker Hub counts each manifest GET as a pull, so this
 * finds the changed platforms from the indexes, and then reads only one of them. A {@link Leaf} is
 * one platform's manifest.
 */
final class ImageComparison {
  private record Pair(Leaf before, Leaf after) {}

  private final RemoteImages images;
  private final List<Pair> changed = new ArrayList<>();
  private final List<Pair> unchanged = new ArrayList<>();
  private final List<Leaf> added = new ArrayList<>();
  private final List<Leaf> removed;

  ImageComparison(RemoteImages images, Digest before, Digest after) {
    this.images = images;
    this.removed = new ArrayList<>(images.platforms(before));
    for (Leaf now : images.platforms(after)) {
      Optional<Leaf> former =
          removed.stream()
              .filter(old -> old.digest().equals(now.digest()))
              .findFirst()
              .or(() -> removed.stream().filter(old -> onSamePlatform(old, now)).findFirst());
      former.ifPresentOrElse(
          old -> {
            removed.remove(old);
            (old.digest().equals(now.digest()) ? unchanged : changed).add(new Pair(old, now));
          },
          () -> added.add(now));
    }
  }

  /**
   * The version of {@code top}, which is one of the two digests, on the platform that {@link
   * #detail} reads.
   */
  TagVersion version(Digest top) {
    return sample().stream()
        .flatMap(pair -> Stream.of(pair.before(), pair.after()))
        .filter(leaf -> leaf.path().get(0).equals(top))
        .findFirst()
        .flatMap(images::image)
        .map(TagVersion::of)
        .orElseGet(() -> images.version(top));
  }

  /**
   * Whether every platform has the same layers and run settings as before. It reads only platforms
   * whose manifest has changed, and stops at the first difference.
   */
  boolean sameContent() {
    if (!added.isEmpty() || !removed.isEmpty() || sample().isEmpty()) {
      return false;
    }
    while (!changed.isEmpty() && hasSameContent(changed.get(0))) {
      unchanged.add(0, changed.remove(0));
    }
    return changed.isEmpty();
  }

  /** Describes the difference, for the output and the commit message. */
  String detail() {
    Optional<PlatformImage> before = sample().map(Pair::before).flatMap(images::image);
    Optional<PlatformImage> after = sample().map(Pair::after).flatMap(images::image);
    List<String> parts = new ArrayList<>();
    if (before.isPresent() && after.isPresent()) {
      if (!before.get().content().sameAs(after.get().content())) {
        boolean allPlatformsChanged = unchanged.isEmpty() && added.isEmpty() && removed.isEmpty();
        parts.add(
            Difference.inContent(
                    printableContent(before.get(), after.get()),
                    printableContent(after.get(), after.get()))
                + (allPlatformsChanged ? "" : names(changed.stream().map(Pair::after).toList())));
      } else if (changed.size() > 1) {
        parts.add("new manifests" + names(changed.stream().map(Pair::after).toList()));
      } else if (added.isEmpty() && removed.isEmpty() && hasSafePlatformNames()) {
        parts.add(Difference.inMetadata(before.get(), after.get()));
      }
    }
    if (!added.isEmpty()) {
      parts.add("added" + names(added));
    }
    if (!removed.isEmpty()) {
      parts.add("removed" + names(removed));
    }
    return parts.isEmpty() ? "new digest" : String.join("; ", parts);
  }

  private Optional<Pair> sample() {
    return Stream.concat(changed.stream(), unchanged.stream()).findFirst();
  }

  private boolean hasSameContent(Pair pair) {
    return images
        .image(pair.before())
        .flatMap(old -> images.image(pair.after()).map(now -> old.content().sameAs(now.content())))
        .orElse(false);
  }

  private boolean onSamePlatform(Leaf one, Leaf other) {
    return platformOf(one).equals(platformOf(other));
  }

  private Optional<Platform> platformOf(Leaf leaf) {
    return Optional.ofNullable(leaf.platform())
        .or(() -> images.image(leaf).map(PlatformImage::platform));
  }

  private boolean hasSafePlatformNames() {
    return Stream.concat(changed.stream(), unchanged.stream())
        .flatMap(pair -> platformOf(pair.after()).stream())
        .allMatch(ImageComparison::isSafe);
  }

  /**
   * The image's content without text that CI could act on; see {@link UntrustedText}. It takes the
   * platform of {@code counterpart}, because the two were already paired by platform.
   */
  private static Content printableContent(PlatformImage image, PlatformImage counterpart) {
    Content content = image.content();
    return new Content(
        content.config(),
        content.fingerprint(),
        counterpart.platform(),
        UntrustedText.isSafe(content.version()) ? content.version() : "");
  }

  private static boolean isSafe(Platform platform) {
    return Stream.of(platform.toString().split("/")).allMatch(UntrustedText::isSafe);
  }

  private String names(List<Leaf> leaves) {
    return leaves.stream()
        .flatMap(leaf -> platformOf(leaf).stream())
        .map(platform -> isSafe(platform) ? platform.toString().replaceFirst("^linux/", "") : "?")
        .collect(Collectors.joining(", ", " (", ")"));
  }
}
