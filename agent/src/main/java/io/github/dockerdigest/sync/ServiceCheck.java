package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Swarm;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Difference;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.resolve.Follower;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.Resolved;
import io.github.dockerdigest.workload.SwarmNotes;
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
      Resolved target = pin == null ? follow(service) : new Resolved(pin, List.of(), null, false);
      Digest latest = target.digest();
      Decision decision = decide(service, latest);
      if (decision.status() == Status.CURRENT) {
        inquiry.caughtUp(follower(service));
      }
      if (decision.target() == null || !inquiry.goal.selection().includes(service)) {
        return new ServiceFinding(service, decision.ifFlapping(target.hold()), latest, null, false);
      }
      Optional<String> obstacle = obstacle(service);
      boolean due = obstacle.isEmpty() && !inquiry.host.remote().offline();
      return new ServiceFinding(
          service, obstacle.map(decision::leftAlone).orElse(decision), latest, null, due);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException failure) {
      return new ServiceFinding(service, Decision.unknown(), null, failure, false);
    }
  }

  /** What a service runs; empty where neither the registry nor this node can tell. */
  Optional<ImageVersion> running(Service service) {
    return SwarmNotes.digestOf(inquiry.host.engine(), service)
        .flatMap(this::previous)
        .or(() -> service.digest().flatMap(this::onThisNode));
  }

  void verify(Digest digest) {
    inquiry.resolver.verify(digest, platforms());
  }

  /** Why this run leaves a service behind. One that is named gets its owner's refusal instead. */
  private Optional<String> obstacle(Service service) {
    if (!leads()) {
      return Optional.of("only the swarm's leader updates " + service);
    }
    if (inquiry.goal.selection().services().contains(service.name())) {
      return Optional.empty();
    }
    if (inquiry.host.engine().swarm().isJob(service)) {
      return Optional.of(service + " is a job, which an update would run again");
    }
    // A stranger may own the name of an image that was built here.
    return service.digest().isEmpty() && running(service).isEmpty()
        ? Optional.of(service + " may run an image that was built here, so name it to update it")
        : Optional.empty();
  }

  private Resolved follow(Service service) {
    return inquiry.resolver.resolve(
        platforms(),
        Follower.byDigest(follower(service), service.image(), service.digest().orElse(null)));
  }

  private Decision decide(Service service, Digest latest) {
    boolean pinned = inquiry.goal.pin() != null;
    if (service.digest().equals(Optional.of(latest))) {
      // The documents are fetched now, while the registry is sure to have them.
      running(service);
      return Decision.current(pinned ? Reason.PINNED : Reason.SAME_DIGEST, "up to date");
    }
    ImageVersion offered =
        new ImageVersion(
            latest,
            Content.across(
                inquiry.remote.select(latest, platforms()).stream()
                    .map(PlatformImage::content)
                    .toList()));
    Content have = running(service).map(ImageVersion::content).orElse(null);
    if (offered.content().sameAs(have)) {
      return Decision.current(pinned ? Reason.PINNED : Reason.SAME_CONTENT, Difference.UNEXPLAINED);
    }
    if (pinned) {
      return inquiry.holds.decide(have, offered);
    }

    return inquiry.choose(follower(service), have, offered, this::verify);
  }

  private Optional<ImageVersion> previous(Digest digest) {
    List<Content> contents =
        inquiry.remote.findPrevious(digest, platforms()).stream()
            .map(PlatformImage::content)
            .toList();
    return contents.isEmpty()
        ? Optional.empty()
        : Optional.of(new ImageVersion(digest, Content.across(contents)));
  }

  /** Stands in for a digest that the registry has dropped, where one platform tells it all. */
  private Optional<ImageVersion> onThisNode(Digest digest) {
    return inquiry
        .host
        .images()
        .find(inquiry.goal.repository().at(digest), null)
        .filter(image -> nodes.platforms().size() == 1)
        .map(image -> new ImageVersion(digest, image.content()));
  }

  private Platforms platforms() {
    return Platforms.eachOf(nodes.platforms());
  }

  private static String follower(Service service) {
    return "service " + service.name();
  }
}
