package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.spec.Action;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A version of an image that is not deployed yet, and the command that would deploy or unblock it.
 *
 * @param hold why it is held back; null if a run may deploy it
 * @param until when the hold ends by itself; null if it does not
 * @param command null if no single command would do that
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
            Stream.of(plan.tag().decision(), plan.decisionToReport()),
            plan.services().stream().map(ImagePlan.ServicePlan::decision));
    return own.flatMap(decision -> held(plan, image, decision, "").stream())
        .findFirst()
        .or(
            () ->
                plan.nextVersion()
                    .or(() -> onlyReported(plan))
                    .map(version -> notHeld(plan, version, "")))
        .or(
            () ->
                plan.tag()
                    .localVersion()
                    .filter(
                        any ->
                            plan.containers().stream()
                                .anyMatch(ImagePlan.ContainerPlan::awaitsRestart))
                    .map(version -> notHeld(plan, version, "")))
        .or(
            () ->
                Optional.ofNullable(plan.observed().tracking().newer())
                    .flatMap(newer -> ofNewerTag(plan, newer)));
  }

  /**
   * New content that is only pulled if a command names the image. Empty for an image that may have
   * been built on this host.
   */
  private static Optional<ImageVersion> onlyReported(ImagePlan plan) {
    return Optional.ofNullable(plan.observed().tag())
        .filter(tag -> tag.pulled() && plan.tag().decision().status() == Status.OUTDATED)
        .map(tag -> tag.upstream().offered());
  }

  private static Optional<PendingUpdate> ofNewerTag(ImagePlan plan, PendingTag newer) {
    return Optional.ofNullable(newer.decision())
        .flatMap(
            move ->
                held(plan, newer.tag(), move, newer.flags())
                    .or(
                        () ->
                            Optional.ofNullable(move.target())
                                .map(version -> notHeld(plan, version, newer.flags()))));
  }

  private static PendingUpdate notHeld(ImagePlan plan, ImageVersion version, String flags) {
    return new PendingUpdate(version, null, null, sync(plan, version, flags));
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
                    commandToUnblock(
                        plan, tag, requireNonNull(decision.reason()), waiting.version(), flags)));
  }

  private static @Nullable String commandToUnblock(
      ImagePlan plan, Reference tag, Reason hold, ImageVersion version, String flags) {
    Digest digest = version.digest();
    return switch (hold) {
      case MIN_AGE, WINDOW, RETRY -> sync(plan, version, " --now" + flags);
      case QUARANTINED -> "docker-digest unquarantine " + tag.familiar();
      case APPROVAL -> "docker-digest approve " + plan.spec().image().familiar() + " " + digest;
      case UNSIGNED ->
          plan.observed().constraints().signatures().commandToSign(tag.repository().at(digest));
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

  private static String sync(ImagePlan plan, ImageVersion version, String options) {
    return "docker-digest sync"
        + options
        + selectors(plan, version)
        + " "
        + plan.spec().image().familiar();
  }

  /**
   * The options of {@code sync} that select the workloads: {@code --restart}, or their names if
   * {@code --restart} would skip them all.
   */
  private static String selectors(ImagePlan plan, ImageVersion version) {
    ObservedImage observed = plan.observed();
    PuppetSpec puppet = plan.spec().puppet();
    Selection all =
        (puppet == null ? Selection.EVERYTHING : puppet.allowed())
            .with(plan.spec().selection().select());
    Map<String, Boolean> covered = new TreeMap<>();
    for (ObservedContainer each : observed.containers()) {
      Container container = each.container();
      if (!each.runs(version.content())
          && !container.stopped()
          && !each.interactive()
          && !Selection.isOneOff(container)) {
        covered.put(
            " --container " + container.name(),
            (puppet != null && puppet.lists(container))
                || (all.includes(container) && restarts(each.labels())));
      }
    }
    for (ObservedService each : observed.services()) {
      if (!each.job() && (each.running() == null || !each.running().sameAs(version))) {
        covered.put(
            " --service " + each.service().name(),
            all.names(each.service()) || (all.includes(each.service()) && restarts(each.labels())));
      }
    }
    if (!covered.isEmpty() && !covered.containsValue(true)) {
      return String.join("", covered.keySet());
    }
    return plan.containers().isEmpty() && plan.services().isEmpty() && observed.health().isEmpty()
        ? ""
        : " --restart";
  }

  private static boolean restarts(UpdatePolicy labels) {
    return labels.find(PolicyKey.ACTION).orElse(Action.RESTART) == Action.RESTART;
  }
}
