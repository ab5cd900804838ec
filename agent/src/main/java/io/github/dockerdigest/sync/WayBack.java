package io.github.dockerdigest.sync;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.workload.Reversal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the image that a tag gets back where an update fails. */
record WayBack(Host host, Assessment assessment) {

  /** Null where the tag is to stay. */
  @Nullable Digest forTag(List<Workload> moves) {
    Goal goal = assessment.goal();
    LocalImage local = assessment.tag().local();
    // Those that move come first: it is their content that the tag gets back.
    List<Container> all =
        assessment.containers().stream()
            .sorted(Comparator.comparing(found -> !found.due()))
            .map(Assessment.ContainerFinding::container)
            .toList();
    Serving selected =
        Serving.of(all.stream().filter(goal.selection()::includes).toList(), host, goal);
    Optional<Digest> served =
        Optional.ofNullable(local).flatMap(selected::insteadOf).map(LocalImage::id);
    Optional<Digest> former = served.or(this::imageOfStale);
    if (former.isEmpty() && goal.policy().safeguards().rollback()) {
      moves.forEach(Reversal::requireNoNeedOfOldImage);
    }
    // Where someone else has moved the tag, going back means what the containers run. But a
    // straggler that fails must not take those that run well back with it.
    boolean tagIsGood =
        local != null
            && moves.stream().noneMatch(Reversal::needsTag)
            && Serving.of(all, host, goal).includes(local);
    if (local != null && assessment.pull().isPresent()) {
      return tagIsGood ? local.id() : served.orElse(local.id());
    }
    return tagIsGood ? null : former.orElse(null);
  }

  private Optional<Digest> imageOfStale() {
    return assessment.containersDue().stream()
        .map(Container::imageId)
        .filter(id -> host.engine().images().find(id).isPresent())
        .findFirst();
  }
}
