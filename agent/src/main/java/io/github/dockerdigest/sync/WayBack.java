package io.github.dockerdigest.sync;

import io.github.dockerdigest.workload.Reversal;
import io.github.dockerdigest.engine.Container;
import io.github.dockerdigest.engine.LocalImage;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.state.Move;
import io.github.dockerdigest.workload.Owners;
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
    if (local != null && assessment.pull().isPresent()) {
      return served.orElse(local.id());
    }
    // Someone else has moved the tag, so going back means what the containers run.
    boolean needed = moves.stream().anyMatch(Reversal::needsTag);
    if (!needed && local != null && serving.includes(local)) {
      // A straggler that fails must not take those that run well back with it.
      return null;
    }
    Digest back = served.or(this::imageOfStale).orElse(null);
    if (back == null && goal.policy().safeguards().rollback()) {
      moves.forEach(Reversal::requireNoNeedOfOldImage);
    }
    return back;
  }

  private Optional<Digest> imageOfStale() {
    return assessment.containersDue().stream()
        .map(Container::imageId)
        .filter(id -> host.engine().images().find(id).isPresent())
        .findFirst();
  }
}
