package io.github.dockerdigest.workload;

import io.github.dockerdigest.plan.Workload;
import java.util.List;

/** What it takes to undo a move, and the refusal of one that could not be undone. */
public final class Reversal {
  private Reversal() {}

  /** Whether a unit or a script creates its container from the tag, in a rollback too. */
  public static boolean needsTag(Workload move) {
    return move.running()
        && (move.kind() == Workload.Kind.SYSTEMD
            || (move.kind() == Workload.Kind.CONTAINER
                && new ContainerNotes(move).maybeSupervised()));
  }

  public static void requireNoNeedOfOldImage(Workload move) {
    if (needsTag(move)) {
      throw Refusals.of(
          "container " + move.name(),
          "the engine no longer has its image, so there is no way back",
          "restart it by hand once");
    }
  }

  /** Refuses what only a rollback could mend, where the new image fails. */
  public static void requireNoNeedOfRollback(List<Workload> moves) {
    List<ContainerNotes> plain =
        moves.stream()
            .filter(move -> move.kind() == Workload.Kind.CONTAINER)
            .map(ContainerNotes::new)
            .toList();
    for (ContainerNotes each : plain) {
      String container = "container " + each.workload().name();
      if (each.autoRemove()) {
        throw Refusals.of(
            container,
            "it has --rm and rollback is off, so a bad image would leave nothing of it",
            "allow the rollback, or run it without --rm");
      }
      if (plain.stream().anyMatch(other -> other.joins(each))) {
        throw Refusals.of(
            container,
            "rollback is off, so a bad image would strand those that share its namespaces",
            "allow the rollback, or put them in one Compose project");
      }
    }
  }
}
