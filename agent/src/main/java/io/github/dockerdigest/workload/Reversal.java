package io.github.dockerdigest.workload;

import io.github.dockerdigest.state.Move;

/** What it takes to undo a move, and the refusal of one that could not be undone. */
public final class Reversal {
  private Reversal() {}

  /** Whether its old container is gone once it has stopped, and is made again from the tag. */
  public static boolean needsTag(Move move) {
    return move.running() && (move.kind() == Move.Kind.SYSTEMD || removesItself(move));
  }

  public static void requireNoNeedOfOldImage(Move move) {
    if (needsTag(move)) {
      throw Refusals.of(
          "container " + move.name(),
          "the engine no longer has its image, so there is no way back",
          "restart it by hand once");
    }
  }

  /** Without a rollback, nothing would be left of such a container where its successor exits. */
  public static void requireLastingContainer(Move move) {
    if (removesItself(move)) {
      throw Refusals.of(
          "container " + move.name(),
          "it has --rm and rollback is off, so a bad image would leave nothing of it",
          "allow the rollback, or run it without --rm");
    }
  }

  private static boolean removesItself(Move move) {
    return move.kind() == Move.Kind.CONTAINER && new PlainMove(move).savedRequest().isPresent();
  }
}
