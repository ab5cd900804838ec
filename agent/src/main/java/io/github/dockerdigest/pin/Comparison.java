package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.plan.Difference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * What differs between the images behind two digests, on all their platforms.
 *
 * @param detail for people
 */
record Comparison(boolean sameContent, String detail) {
  static Comparison of(List<PlatformImage> before, List<PlatformImage> after) {
    if (before.isEmpty() || after.isEmpty()) {
      return new Comparison(false, "new digest");
    }
    Map<String, List<String>> platformsByChange = new LinkedHashMap<>();
    BiConsumer<PlatformImage, String> note =
        (image, change) ->
            platformsByChange
                .computeIfAbsent(change, key -> new ArrayList<>())
                .add(Text.printable(image.platform().toString().replaceFirst("^linux/", "")));
    for (PlatformImage now : after) {
      List<PlatformImage> former = onPlatformOf(now, before);
      if (former.isEmpty()) {
        note.accept(now, "added");
      } else if (former.stream().noneMatch(old -> old.content().sameAs(now.content()))) {
        note.accept(now, Difference.inContent(former.get(0).content(), now.content()));
      }
    }
    before.stream()
        .filter(old -> onPlatformOf(old, after).size() < onPlatformOf(old, before).size())
        .forEach(old -> note.accept(old, "removed"));
    if (platformsByChange.isEmpty()) {
      return new Comparison(true, inMetadata(before, after));
    }
    return new Comparison(
        false,
        platformsByChange.entrySet().stream()
            .map(
                change ->
                    change.getValue().size() == after.size()
                            && platformsByChange.size() == 1
                            && change.getKey().startsWith("new")
                        ? change.getKey()
                        : change.getKey() + " (" + String.join(", ", change.getValue()) + ")")
            .collect(Collectors.joining("; ")));
  }

  /** Told from a platform whose manifest moved, where there is one. */
  private static String inMetadata(List<PlatformImage> before, List<PlatformImage> after) {
    List<Digest> known = before.stream().map(PlatformImage::manifestDigest).toList();
    PlatformImage now =
        after.stream()
            .filter(image -> !known.contains(image.manifestDigest()))
            .findFirst()
            .orElse(after.get(0));
    return Difference.inMetadata(onPlatformOf(now, before).get(0), now);
  }

  private static List<PlatformImage> onPlatformOf(PlatformImage image, List<PlatformImage> all) {
    return all.stream().filter(other -> other.platform().equals(image.platform())).toList();
  }
}
