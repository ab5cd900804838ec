package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The content that waits for an image, and what would let it out.
 *
 * @param hold null if a run may deploy it
 * @param until when its hold ends by itself
 * @param command null if no command of one line would do
 */
public record PendingUpdate(
    ImageVersion version,
    @Nullable Reason hold,
    @Nullable Instant until,
    @Nullable String command) {

  public static Optional<PendingUpdate> of(ImagePlan plan) {
    Reference image = plan.spec().image();
    Stream<Decision> own =
        Stream.concat(
            Stream.of(plan.tag().decision()),
            plan.services().stream().map(ImagePlan.ServicePlan::decision));
    return own.flatMap(decision -> held(plan, image, decision, "").stream())
        .findFirst()
        .or(() -> plan.nextVersion().map(version -> due(plan, version, "")))
        .or(
            () ->
                plan.tag()
                    .localVersion()
                    .filter(
                        any ->
                            plan.containers().stream()
                                .anyMatch(ImagePlan.ContainerPlan::awaitsRestart))
                    .map(version -> due(plan, version, "")))
        .or(
            () ->
                Optional.ofNullable(plan.observed().tracking().newer())
                    .flatMap(newer -> ofNewerTag(plan, newer)));
  }

  private static Optional<PendingUpdate> ofNewerTag(ImagePlan plan, PendingTag newer) {
    return Optional.ofNullable(newer.decision())
        .flatMap(
            move ->
                held(plan, newer.tag(), move, newer.flags())
                    .or(
                        () ->
                            Optional.ofNullable(move.target())
                                .map(version -> due(plan, version, newer.flags()))));
  }

  private static PendingUpdate due(ImagePlan plan, ImageVersion version, String flags) {
    return new PendingUpdate(version, null, null, sync(plan, flags));
  }

  private static Optional<PendingUpdate> held(
      ImagePlan plan, Reference tag, Decision decision, String flags) {
    return Optional.ofNullable(decision.waiting())
        .map(
            waiting ->
                new PendingUpdate(
                    waiting.version(),
                    decision.reason(),
                    waiting.until(),
                    release(
                        plan,
                        tag,
                        requireNonNull(decision.reason()),
                        waiting.version().digest(),
                        flags)));
  }

  private static @Nullable String release(
      ImagePlan plan, Reference tag, Reason hold, Digest digest, String flags) {
    return switch (hold) {
      case MIN_AGE, WINDOW, RETRY -> sync(plan, " --now" + flags);
      case QUARANTINED -> "docker-digest unquarantine " + tag.familiar();
      case APPROVAL -> "docker-digest approve " + plan.spec().image().familiar() + " " + digest;
      case UNSIGNED -> "cosign sign " + tag.repository().at(digest).familiar();
      case FROZEN ->
          Optional.ofNullable(plan.observed().holds().freeze())
              .filter(freeze -> freeze.user() != null)
              .map(
                  freeze ->
                      "docker-digest unfreeze"
                          + (freeze.image() == null ? "" : " " + freeze.image().familiar()))
              .orElse(null);
      default -> null;
    };
  }

  private static String sync(ImagePlan plan, String options) {
    boolean hasWorkloads = !plan.containers().isEmpty() || !plan.services().isEmpty();
    return "docker-digest sync"
        + options
        + (hasWorkloads ? " --restart " : " ")
        + plan.spec().image().familiar();
  }
}
