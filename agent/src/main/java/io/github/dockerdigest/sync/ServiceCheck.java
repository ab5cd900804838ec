package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.engine.Service;
import io.github.dockerdigest.engine.Swarm;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Release;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Difference;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Compares swarm services with the registry, on every platform that the swarm's nodes have. */
final class ServiceCheck {
  private final Inquiry inquiry;
  private final Swarm.Nodes nodes;

  ServiceCheck(Inquiry inquiry) {
    this.inquiry = inquiry;
    this.nodes = inquiry.host.engine().swarm().nodes();
  }

  boolean leads() {
    return nodes.leader();
  }

  ServiceFinding run(Service service) {
    try {
      Digest pin = inquiry.goal.pin();
      Digest latest = pin == null ? inquiry.head() : pin;
      Decision decision = decide(service, latest);
      if (decision.status() == Status.CURRENT) {
        inquiry.caughtUp(follower(service));
      }
      boolean due =
          decision.target() != null
              && leads()
              && !inquiry.host.remote().offline()
              && inquiry.goal.selection().includes(service);
      return new ServiceFinding(service, decision, latest, null, due);
    } catch (Failure failure) {
      return new ServiceFinding(service, Decision.unknown(), null, failure, false);
    }
  }

  /** What a service runs; empty where the registry no longer has it. */
  Optional<Release> running(Service service) {
    return service.digest().flatMap(this::former);
  }

  void prove(Digest digest) {
    images(digest).forEach(inquiry.remote::prove);
  }

  private Decision decide(Service service, Digest latest) {
    boolean pinned = inquiry.goal.pin() != null;
    if (service.digest().equals(Optional.of(latest))) {
      // The documents are fetched now, while the registry is sure to have them.
      running(service);
      return Decision.current(pinned ? Reason.PINNED : Reason.SAME_DIGEST, "up to date");
    }
    Release offered =
        new Release(
            latest, Content.across(images(latest).stream().map(PlatformImage::content).toList()));
    Content have = running(service).map(Release::content).orElse(null);
    if (offered.content().sameAs(have)) {
      return Decision.current(pinned ? Reason.PINNED : Reason.SAME_CONTENT, Difference.UNEXPLAINED);
    }
    if (pinned) {
      return Decision.outdated(have, offered);
    }
    inquiry.accept(latest, () -> prove(latest));
    return inquiry.choose(follower(service), have, offered, this::prove);
  }

  private Optional<Release> former(Digest digest) {
    List<Content> contents = new ArrayList<>();
    for (Platform platform : nodes.platforms()) {
      inquiry.remote.former(digest, platform).ifPresent(image -> contents.add(image.content()));
    }
    return contents.isEmpty()
        ? Optional.empty()
        : Optional.of(new Release(digest, Content.across(contents)));
  }

  /** An image need not run on every node: a service can be placed on some of them. */
  private List<PlatformImage> images(Digest digest) {
    List<PlatformImage> images = new ArrayList<>();
    Failure lacking = new Failure(ErrorKind.ENGINE, "no node of the swarm names its platform");
    for (Platform platform : nodes.platforms()) {
      try {
        images.add(inquiry.remote.select(digest, platform));
      } catch (Failure failure) {
        if (failure.kind() != ErrorKind.NO_PLATFORM) {
          throw failure;
        }
        lacking = failure;
      }
    }
    if (images.isEmpty()) {
      throw lacking;
    }
    return images;
  }

  private static String follower(Service service) {
    return "service " + service.name();
  }
}
