package io.github.dockerdigest.sync;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.state.Update;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out an assessment. The caller holds the host lock. */
final class Updater {
  private final Host host;
  private final Assessment assessment;
  private final Goal goal;

  Updater(Host host, Assessment assessment) {
    this.host = host;
    this.assessment = assessment;
    this.goal = assessment.goal();
  }

  /** Fails as {@link #apply} would before it changes anything, or says what that would do. */
  List<String> rehearse() {
    new Puller(host, assessment).verify();
    MovePlan plan = plan();
    return plan.requireNoRefusal(assessment.without(plan::omits).changes(false, plan.moves()));
  }

  /** Says what it has done. */
  List<String> apply() {
    Canary.watch(host, goal.image());
    try {
      return update();
    } finally {
      Canary.watch(host, goal.image());
    }
  }

  private List<String> update() {
    Puller puller = new Puller(host, assessment);
    plan(); // A refusal comes before the pull.
    puller.verifyServices();
    LocalImage image = assessment.pull().map(puller::fetch).orElse(assessment.tag().local());
    // A pull can take long, so the workloads are looked at again.
    MovePlan plan = plan();
    Updater allowed = new Updater(host, assessment.without(plan::omits));
    return plan.requireNoRefusal(allowed.carryOut(image, plan.moves()));
  }

  private List<String> carryOut(@Nullable LocalImage image, List<Workload> moves) {
    host.carryOut(
        goal,
        Update.planned(
            event(moves),
            image == null ? List.of() : retags(image, moves),
            moves,
            deploys(),
            List.of(),
            goal.policy().safeguards()));
    return assessment.changes(true, moves);
  }

  private MovePlan plan() {
    MovePlan plan = new MovePlan(host, goal);
    plan.add(assessment.containersDue());
    for (ServiceFinding found : assessment.servicesDue()) {
      Digest target = requireNonNull(found.decision().target()).digest();
      plan.add(found.service(), goal.image().pinnedTo(target));
    }
    plan.requireProgress();
    return plan;
  }

  private List<Update.Retag> retags(LocalImage image, List<Workload> moves) {
    if (assessment.pull().isEmpty() && assessment.containersDue().isEmpty()) {
      return assessment.tagsToMove().stream()
          .map(name -> new Update.Retag(name, image.id(), null))
          .toList();
    }
    Digest back = new WayBack(host, assessment).forTag(moves);
    return goal.names().stream()
        .filter(name -> name.digest() == null)
        .map(name -> new Update.Retag(name, image.id(), back))
        .toList();
  }

  private List<ImageVersion> deploys() {
    Stream<ImageVersion> local =
        assessment.containersDue().isEmpty()
            ? assessment.pull().stream()
            : assessment.tag().outcome().stream();
    return Stream.concat(
            local, assessment.servicesDue().stream().map(found -> found.decision().target()))
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  private Event event(List<Workload> moves) {
    TagFinding tag = assessment.tag();
    List<String> workloads = moves.stream().map(Workload::name).toList();
    Event.Action action;
    String why = tag.decision().detail();
    if (assessment.pull().isPresent()) {
      action = moves.isEmpty() ? Event.Action.PULLED : Event.Action.UPDATED;
    } else if (!assessment.servicesDue().isEmpty()) {
      action = Event.Action.UPDATED;
      why = assessment.servicesDue().get(0).decision().detail();
    } else {
      action = moves.isEmpty() ? Event.Action.TAGGED : Event.Action.RESTARTED;
      why =
          moves.isEmpty()
              ? String.join(", ", assessment.changes(true, moves))
              : "behind the local tag";
    }
    Digest to = deploys().stream().findFirst().map(ImageVersion::digest).orElse(tag.localDigest());
    return new Event(
        host.now(), goal.image(), action, tag.localDigest(), to, why, workloads, host.door());
  }
}
