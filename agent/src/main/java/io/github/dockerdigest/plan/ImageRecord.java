package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.spec.PuppetSpec;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this host has stored about one image.
 *
 * @param quarantine the versions that have failed or were rolled back, and are not deployed again
 * @param puppet null unless Puppet manages the image
 */
public record ImageRecord(
    Reference image,
    TagState tag,
    DeployState deployed,
    List<ImageVersion> quarantine,
    @Nullable PuppetSpec puppet,
    Relations relations) {

  private static final int QUARANTINE_LIMIT = 32;

  public static ImageRecord empty(Reference image) {
    return new ImageRecord(
        image, TagState.EMPTY, DeployState.EMPTY, List.of(), null, Relations.NONE);
  }

  /** Whether deleting it would lose little that the next check would not find again. */
  public boolean isSafeToDelete() {
    return puppet == null
        && declared().equals(image)
        && quarantine.isEmpty()
        && tag.waiting().isEmpty()
        && deployed.kept().isEmpty()
        && deployed.servicesBefore().isEmpty()
        && !deployed.last().isWatched();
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

  /**
   * The tag that the user wrote. It differs from {@code image} if {@code track} has moved the
   * workloads from that tag to this newer one.
   */
  public Reference declared() {
    return Optional.ofNullable(relations.previousTag())
        .filter(any -> puppet == null)
        .map(PreviousTag::declared)
        .orElse(image);
  }

  public boolean quarantines(Content content) {
    return quarantine.stream().anyMatch(version -> version.content().sameAs(content));
  }

  public ImageRecord with(TagState changed) {
    return new ImageRecord(image, changed, deployed, quarantine, puppet, relations);
  }

  public ImageRecord with(DeployState changed) {
    return new ImageRecord(image, tag, changed, quarantine, puppet, relations);
  }

  public ImageRecord withPuppet(@Nullable PuppetSpec changed) {
    return new ImageRecord(image, tag, deployed, quarantine, changed, relations);
  }

  /**
   * Forgets the version for which Puppet last refreshed the resource's subscribers. The next Puppet
   * run then accepts the tag's content as it is, and refreshes none.
   */
  public ImageRecord withoutAnnounced() {
    return puppet == null ? this : withPuppet(puppet.withAnnounced(null));
  }

  public ImageRecord with(Deployment changed) {
    return with(deployed.with(changed));
  }

  ImageRecord with(Relations changed) {
    return new ImageRecord(image, tag, deployed, quarantine, puppet, changed);
  }

  public ImageRecord withQuarantined(List<ImageVersion> added) {
    boolean pinned = puppet != null && puppet.ensure().digest() != null;
    DeployState changed =
        pinned ? deployed.withFailedPins(prepend(added, deployed.failedPins())) : deployed;
    return new ImageRecord(image, tag, changed, prepend(added, quarantine), puppet, relations);
  }

  ImageRecord withRetryOf(List<ImageVersion> failed, Instant now) {
    return failed.isEmpty() ? this : with(deployed.with(deployed.retry().after(failed, now)));
  }

  ImageRecord withoutQuarantineOf(List<ImageVersion> versions) {
    Predicate<ImageVersion> stays = version -> versions.stream().noneMatch(version::sameAs);
    DeployState changed =
        deployed.withFailedPins(deployed.failedPins().stream().filter(stays).toList());
    return new ImageRecord(
        image, tag, changed, quarantine.stream().filter(stays).toList(), puppet, relations);
  }

  /** Also ends the delay before a failed update is tried again. */
  public ImageRecord withoutQuarantine() {
    return with(deployed.with(Retry.NONE)).withoutQuarantineOf(quarantine);
  }

  private static List<ImageVersion> prepend(List<ImageVersion> added, List<ImageVersion> rest) {
    return Stream.concat(added.stream(), rest.stream()).distinct().limit(QUARANTINE_LIMIT).toList();
  }
}
