package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.spec.ImageSpec;
import java.util.Optional;

/** Decides whether to update a swarm service, by comparing its image with the registry's. */
final class ServicePlanner {
  private ServicePlanner() {}

  static ServicePlan plan(ObservedImage observed, ObservedService service) {
    Decision decision = compare(observed, service);
    ImageVersion target = decision.target();
    if (target == null || !RestartScope.of(observed).includes(service)) {
      return new ServicePlan(service, decision.heldIfFlapping(service.upstream().flapping()), null);
    }
    Optional<String> whySkipped = whySkipped(observed.spec(), service);
    if (whySkipped.isPresent() || observed.host().offline()) {
      return new ServicePlan(service, whySkipped.map(decision::skip).orElse(decision), null);
    }
    return new ServicePlan(service, decision, observed.spec().image().pinnedTo(target.digest()));
  }

  private static Decision compare(ObservedImage observed, ObservedService service) {
    Upstream upstream = service.upstream();
    ImageVersion offered = upstream.offered();
    boolean pinned = observed.spec().pin() != null;
    Content running = service.running() == null ? null : service.running().content();
    if (upstream.error() != null) {
      return Decision.UNKNOWN;
    }
    if (!upstream.differsFrom(running)
        && service.running() != null
        && observed.holds().forbids(service.running())) {
      return Decision.held(Reason.QUARANTINED, service.service() + " runs quarantined content");
    }
    if (offered == null) {
      return pinned ? Decision.current(Reason.PINNED, "pinned") : Decision.UP_TO_DATE;
    }
    if (!upstream.differsFrom(running)) {
      return Decision.current(
          pinned ? Reason.PINNED : Reason.SAME_CONTENT, upstream.metadataChange());
    }
    return pinned
        ? observed.holds().decide(running, offered)
        : observed.holds().decide(running, upstream.candidates());
  }

  /**
   * A service that the user names is skipped only on a node that is not the leader. If it cannot be
   * updated for another reason, the update fails with that reason.
   */
  private static Optional<String> whySkipped(ImageSpec spec, ObservedService observed) {
    Service service = observed.service();
    if (!observed.leader()) {
      return Optional.of("only the swarm's leader updates " + service);
    }
    if (spec.selection().names(service)) {
      return Optional.empty();
    }
    if (observed.job()) {
      return Optional.of(service + " is a job, which an update would run again");
    }
    // A third party may own the same name in a public registry.
    return service.digest().isEmpty() && observed.running() == null
        ? Optional.of(service + " may run an image that was built here, so name it to update it")
        : Optional.empty();
  }
}
