package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.spec.PuppetSpec;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this host has stored about one image.
 *
 * @param puppet null unless Puppet manages the image
 */
public record ImageRecord(
    Reference image,
    TagState tag,
    DeployState deployed,
    List<ImageVersion> quarantine,
    @Nullable PuppetSpec puppet) {

  private static final int QUARANTINE_LIMIT = 32;

  public static ImageRecord empty(Reference image) {
    return new ImageRecord(image, TagState.EMPTY, DeployState.EMPTY, List.of(), null);
  }

  /** Whether it holds little that another check would not find again. */
  public boolean isDispensable() {
    return puppet == null
        && quarantine.isEmpty()
        && tag.waiting().isEmpty()
        && deployed.withPulled(List.of()).equals(DeployState.EMPTY);
  }

  /** Compares by content, as the containerd store can hold the same content under several ids. */
  public boolean canRollBackTo(Content previous, @Nullable Content current) {
    return !previous.sameAs(current) && !quarantines(previous);
  }

  /** Whether a run may be about to deploy this local image. */
  public boolean mayDeploy(LocalImage local) {
    return !quarantines(local.content())
        && local.digestsIn(image.repository()).stream().anyMatch(tag::isPending);
  }

  public boolean quarantines(Content content) {
    return quarantine.stream().anyMatch(version -> version.content().sameAs(content));
  }

  public ImageRecord with(TagState changed) {
    return new ImageRecord(image, changed, deployed, quarantine, puppet);
  }

  public ImageRecord with(DeployState changed) {
    return new ImageRecord(image, tag, changed, quarantine, puppet);
  }

  public ImageRecord withPuppet(@Nullable PuppetSpec changed) {
    return new ImageRecord(image, tag, deployed, quarantine, changed);
  }

  public ImageRecord withQuarantined(List<ImageVersion> added) {
    List<ImageVersion> newestFirst =
        Stream.concat(added.stream(), quarantine.stream())
            .distinct()
            .limit(QUARANTINE_LIMIT)
            .toList();
    return new ImageRecord(image, tag, deployed, newestFirst, puppet);
  }

  public ImageRecord withoutQuarantine() {
    return new ImageRecord(image, tag, deployed, List.of(), puppet);
  }
}
