package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.SourceLink;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ObservedImage;
import io.github.dockerdigest.plan.PendingUpdate;
import io.github.dockerdigest.plan.Reason;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * More fields of an {@link ImageReport}. They are part of the JSON output, so do not rename them.
 *
 * @param runningTag the previous tag, if the workloads still run its image because the move to this
 *     tag is held back
 * @param newerTag the best newer tag in the version range that the policy key {@code track} sets
 * @param version from the labels of the running image
 * @param source a link to the image's source code or, if an update is waiting, to its changes
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record ImageDetails(
    @Nullable String runningTag,
    @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable String newerTag,
    String version,
    @Nullable String source,
    @Nullable Waiting waiting) {
  static final ImageDetails NONE = new ImageDetails(null, null, "", null, null);

  /** An update that is not deployed yet; see {@link PendingUpdate}. */
  public record Waiting(
      Digest digest,
      String version,
      @Nullable Reason hold,
      @Nullable Instant until,
      @Nullable String command) {
    static Waiting of(PendingUpdate update) {
      return new Waiting(
          update.version().digest(),
          update.version().content().version(),
          update.hold(),
          update.until(),
          update.command());
    }
  }

  ImageDetails withoutWaiting() {
    return new ImageDetails(runningTag, newerTag, version, source, null);
  }

  static ImageDetails of(ImagePlan plan) {
    ObservedImage observed = plan.observed();
    Optional<LocalImage> ofContainer =
        observed.containers().stream()
            .filter(each -> !each.container().stopped())
            .flatMap(each -> Stream.ofNullable(each.image()))
            .findFirst();
    Optional<Content> ofService =
        observed.services().stream()
            .flatMap(each -> Stream.ofNullable(each.running()))
            .map(ImageVersion::content)
            .findFirst();
    Optional<LocalImage> running = ofContainer.or(() -> Optional.ofNullable(plan.tag().local()));
    SourceLink before =
        running.map(image -> SourceLink.of(image.defaults())).orElse(SourceLink.NONE);
    SourceLink after =
        Optional.ofNullable(observed.tag())
            .map(ObservedImage.ObservedTag::offeredSource)
            .filter(link -> !link.equals(SourceLink.NONE))
            .orElse(before);
    return new ImageDetails(
        plan.runningTag().map(Reference::tag).orElse(null),
        Optional.ofNullable(observed.tracking().newer())
            .map(newer -> newer.tag().tag())
            .orElse(null),
        ofContainer
            .map(LocalImage::content)
            .or(() -> ofService)
            .or(() -> running.map(LocalImage::content))
            .map(Content::version)
            .orElse(""),
        after.changesSince(before).orElse(null),
        PendingUpdate.of(plan).map(Waiting::of).orElse(null));
  }
}
