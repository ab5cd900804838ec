package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedTag;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.ImageSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides what a plan means for a Puppet resource: a warning, a change event or a failure. */
public final class ResourceRules {
  private static final Set<ErrorKind> OUTAGES =
      Set.of(
          ErrorKind.UNREACHABLE, ErrorKind.TIMEOUT, ErrorKind.RATE_LIMITED, ErrorKind.BAD_RESPONSE);

  private ResourceRules() {}

  /**
   * Gives the resource's warnings to {@code warn}, and throws if the resource must fail. A
   * registry's error is only a warning if the host can continue with the image that it has.
   */
  public static void check(
      ImagePlan plan, Optional<AgentException> error, boolean failOnError, Consumer<String> warn) {
    ImageSpec spec = plan.spec();
    boolean present =
        plan.tag().local() != null
            || plan.observed().tracking().moving()
            || spec.selection().onlyServices();
    if (error.isPresent()
        && !present
        && spec.isDiscovered()
        && spec.pin() == null
        && !plan.observed().constraints().signatures().required()
        && plan.observed().previousTag().isEmpty()) {
      // A later resource may build the image. Otherwise docker::run pulls it.
      warn.accept("missing, and left to docker::run: " + error.get().getMessage());
    } else if (error.isPresent()) {
      // An outage ends by itself, but a wrong pinned digest or signing key does not.
      boolean mayRecover =
          OUTAGES.contains(error.get().kind())
              || (spec.pin() == null
                  && !error.get().equals(plan.observed().constraints().signatures().error()));
      if (failOnError || !present || !mayRecover) {
        throw error.get();
      }
      warn.accept("keeping what this host has: " + error.get().getMessage());
    }
    ObservedTag tag = plan.observed().tag();
    new WorkloadNames(spec, plan.observed().inventory())
        .warnings(tag != null && tag.local() != null)
        .forEach(warn);
    if (!spec.ensure().is(Ensure.State.PRESENT)) {
      DockerComposeGuard.of(plan.observed()).warning().ifPresent(warn);
    }
    if (plan.tag().decision().skipped() && plan.tag().local() != null) {
      warn.accept("not updated: " + plan.tag().decision().detail());
    }
    warnOfFailedUpdates(plan, warn);
    Tracking tracking = plan.observed().tracking();
    tracking.warnings().forEach(warn);
    Optional.ofNullable(tracking.newer())
        .filter(
            newer ->
                newer.definedElsewhere()
                    || newer.hold() == Reason.QUARANTINED
                    || newer.hold() == Reason.UNSIGNED
                    || newer.hold() == Reason.RETRY)
        .ifPresent(newer -> warn.accept(newer.detail()));
    DockerComposeGuard.requireNoneLeftStale(plan);
  }

  private static void warnOfFailedUpdates(ImagePlan plan, Consumer<String> warn) {
    Decision decision = plan.decisionToReport();
    if (plan.tag().decision().status() == Status.HELD) {
      plan.runningTag()
          .ifPresent(
              tag ->
                  warn.accept(
                      "%s is held (%s), so its containers still run the content of %s"
                          .formatted(
                              plan.spec().image().familiar(),
                              plan.tag().decision().reason(),
                              tag.familiar())));
    }
    if (decision.reason() == Reason.UNSIGNED) {
      warn.accept("not updated: " + decision.detail());
    }
    if (decision.reason() == Reason.QUARANTINED || decision.reason() == Reason.RETRY) {
      warn.accept(
          "not updated: %s; see `docker-digest history %s`"
              .formatted(decision.detail(), plan.spec().image().familiar()));
    }
    plan.containers().stream()
        .filter(each -> plan.runsQuarantined(each) && !each.due())
        .forEach(
            each ->
                warn.accept("container " + each.container().name() + " runs quarantined content"));
  }

  /**
   * Describes a change of the local tag that Puppet did not make. It is reported once, as soon as
   * restarts are not held, so that Puppet refreshes the resource's subscribers.
   *
   * @param announced the version for which the subscribers were last refreshed
   */
  public static Optional<String> outsideChange(ImagePlan plan, @Nullable ImageVersion announced) {
    if (announced == null
        || plan.pull().isPresent()
        || plan.restartsHeld()
        || plan.spec().ensure().is(Ensure.State.PRESENT)) {
      return Optional.empty();
    }
    return plan.tag()
        .localVersion()
        .filter(local -> !announced.sameAs(local))
        .map(local -> announced.digest() + " → " + local.digest() + " (changed outside Puppet)");
  }

  /**
   * Whether the update includes a container only because {@code docker_compose} manages it. If the
   * agent refuses to restart that container, the resource must not fail: Puppet would skip the
   * project, and so never apply the edit of its files that is the reason for the refusal.
   */
  public static boolean mayPostponeIfRefused(ImagePlan plan) {
    return plan.containers().stream().noneMatch(ContainerPlan::stale)
        && plan.containersDue().stream().anyMatch(each -> !plan.spec().selection().includes(each));
  }

  /**
   * Throws if the update was held after Puppet had decided to apply it. At that point, only a
   * failure keeps Puppet from refreshing the subscribers.
   */
  public static void requireNotHeldSincePlanned(ImagePlan plan, List<String> changes) {
    Decision decision = plan.tag().decision();
    if (changes.isEmpty() && decision.status() == Status.HELD) {
      throw new AgentException(
          decision.reason() == Reason.QUARANTINED ? ErrorCode.UNHEALTHY : ErrorCode.UPDATE_HELD,
          "the update of %s was held back after this run had planned it (%s); nothing has changed, and the next run is quiet"
              .formatted(plan.spec().image().familiar(), decision.detail()));
    }
  }
}
