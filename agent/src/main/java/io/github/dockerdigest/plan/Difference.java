package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Manifest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Describes in a few words what changed between two digests of a tag. */
public final class Difference {
  public static final String UNEXPLAINED = "metadata only";

  private Difference() {}

  public static String inContent(@Nullable Content from, Content to) {
    if (from != null && !from.platform().architecture().equals(to.platform().architecture())) {
      return "new platform: " + from.platform() + " → " + to.platform();
    }
    String before = from == null ? "" : from.version();
    if (to.version().isEmpty()) {
      return "new content";
    }
    if (before.equals(to.version())) {
      return "new content: " + before + " rebuilt";
    }
    return "new content: " + (before.isEmpty() ? "" : before + " → ") + to.version();
  }

  /** For a new digest with the same content on this host's platform. */
  public static String inMetadata(PlatformImage before, PlatformImage after) {
    if (!layers(before).equals(layers(after))) {
      return "layers recompressed";
    }
    List<String> platforms = new ArrayList<>();
    if (before.topManifest() instanceof Manifest.Index old
        && after.topManifest() instanceof Manifest.Index now) {
      Map<Platform, Digest> was = new LinkedHashMap<>(old.images());
      now.images()
          .forEach(
              (platform, digest) -> {
                Digest former = was.remove(platform);
                if (!digest.equals(former) && !digest.equals(after.manifestDigest())) {
                  platforms.add(name(platform) + (former == null ? " added" : " rebuilt"));
                }
              });
      was.keySet().forEach(platform -> platforms.add(name(platform) + " removed"));
    }
    if (!platforms.isEmpty()) {
      return String.join(", ", platforms);
    }
    return attestations(before).equals(attestations(after)) ? UNEXPLAINED : "attestation only";
  }

  private static List<Digest> layers(PlatformImage side) {
    return side.manifest().layers().stream().map(Descriptor::digest).toList();
  }

  private static List<Descriptor> attestations(PlatformImage side) {
    return side.topManifest() instanceof Manifest.Index index
        ? index.entries().stream().filter(Descriptor::isAttestation).toList()
        : List.of();
  }

  private static String name(Platform platform) {
    return Text.printable(platform.toString().replaceFirst("^linux/", ""));
  }
}
