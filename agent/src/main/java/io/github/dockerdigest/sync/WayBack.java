package io.github.dockerdigest.sync;

import io.github.dockerdigest.engine.Container;
import io.github.dockerdigest.engine.LocalImage;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.state.Move;
import io.github.dockerdigest.workload.Reversal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the image that a tag gets back where an update fails. */
record WayBack(Host host, Assessment assessment) {

  /** Null where the tag is to stay. */
  @Nullable Digest forTag(List<Move> moves) {
    Goal goal = assessment.goal();
    LocalImage local = assessment.tag().local();
    List<Container> selected =
        assessment.containers().stream()
            .map(Assessment.ContainerFinding::container)
            .filter(goal.selection()::includes)
            .toList();
    Serving serving = Serving.of(selected, host, goal);
    Optional<Digest> served =
        Optional.ofNullable(local).flatMap(serving::insteadOf).map(LocalImage::id);
    Optional<Digest> former = served.or(this::imageOfStale);
    boolean tagRuns = local != null && serving.includes(local);
    if (former.isEmpty() && goal.policy().safeguards().rollback()) {
      moves.forEach(Reversal::requireNoNeedOfOldImage);
    }
    if (local != null && assessment.pull().isPresent()) {
      return served.orElse(local.id());
    }
    // Someone else has moved the tag, so going back means what the containers run. But a straggler
    // that fails must not take those that run well back with it.
    return tagRuns && moves.stream().noneMatch(Reversal::needsTag) ? null : former.orElse(null);
  }

  private Optional<Digest> imageOfStale() {
    return assessment.containersDue().stream()
        .map(Container::imageId)
        .filter(id -> host.engine().images().find(id).isPresent())
        .findFirst();
  }
}
