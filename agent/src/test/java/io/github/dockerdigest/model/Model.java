package io.github.dockerdigest.model;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.model.Step.Command;
import io.github.dockerdigest.model.World.Change;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Predicts how each run ends. It does not know how far a killed run came, or what a prune found, so
 * it follows every world that is possible, and drops those that a later run rules out.
 */
final class Model {
  enum Verdict {
    QUIET,
    CHANGED,
    FAILED
  }

  enum Restarts {
    NONE,
    EACH_ONCE,
    /** A repair, or a move there and back. */
    OTHER
  }

  /** What can be seen from outside, after a run. A run that got a signal has no verdict. */
  record Seen(String tag, String running, Verdict verdict, Restarts restarts) {}

  private record Ending(World world, Verdict verdict, Restarts restarts) {
    Ending with(World other) {
      return new Ending(other, verdict, restarts);
    }

    boolean explains(Seen seen) {
      return String.valueOf(world.tag()).equals(seen.tag())
          && world.running().toString().equals(seen.running())
          && (seen.verdict() == null || verdict == seen.verdict())
          && (restarts == Restarts.OTHER || seen.restarts() == null || restarts == seen.restarts());
    }
  }

  private Set<World> worlds = Set.of(World.START);
  private Build offered = Build.FIRST;
  private boolean reachable = true;

  /** Whether a prune may have taken an image from a change that has not been seen to end. */
  private boolean imagesPruned;

  Build offered() {
    return offered;
  }

  boolean reachable() {
    return reachable;
  }

  void pushed(Build build) {
    offered = build;
  }

  void outage(boolean begins) {
    reachable = !begins;
  }

  void pulledByHand() {
    change(world -> Stream.of(world.withTag(offered)));
  }

  void unquarantined() {
    change(world -> Stream.of(world.withoutQuarantine()));
  }

  /** Which tags {@code --all} spares depends on the image store. */
  void pruned(boolean allImages) {
    if (allImages) {
      change(world -> Stream.of(world.withoutPrevious()));
      change(world -> Stream.of(world, world.withTag(null)));
    }
    imagesPruned |= worlds.stream().anyMatch(world -> world.unfinished() != null);
  }

  void prunedDuringRun() {
    imagesPruned = true;
  }

  void killed(Command command) {
    change(
        world ->
            Stream.concat(
                Stream.of(world),
                repairs(world)
                    .flatMap(
                        repair -> {
                          World repaired = repair.world();
                          Optional<Change> next =
                              goesOn(command, world, repair)
                                  ? next(command, repaired)
                                  : Optional.empty();
                          return Stream.concat(
                              Stream.of(repaired), next.map(repaired::killedDuring).stream());
                        })));
  }

  /** The run has ended what it had begun, and has begun no more. */
  void signalled(Command command, Seen seen) {
    narrow(world -> Stream.concat(repairs(world), endings(command, world)), seen);
  }

  void completed(Command command, Seen seen) {
    narrow(world -> endings(command, world), seen);
  }

  /** Fails unless some possible world ends so. */
  private void narrow(Function<World, Stream<Ending>> possible, Seen seen) {
    List<Ending> endings =
        worlds.stream()
            .flatMap(possible)
            .flatMap(
                end ->
                    imagesPruned
                        ? Stream.of(end, end.with(end.world().withoutPrevious()))
                        : Stream.of(end))
            .distinct()
            .toList();
    assertThat(endings)
        .as("the endings that the model allows, against %s", seen)
        .anyMatch(ending -> ending.explains(seen));
    worlds = endings.stream().filter(end -> end.explains(seen)).map(Ending::world).collect(toSet());
    imagesPruned = false;
  }

  private void change(Function<World, Stream<World>> step) {
    worlds = worlds.stream().flatMap(step).collect(toSet());
  }

  private Stream<Ending> endings(Command command, World world) {
    if (world.unfinished() == null) {
      return run(command, world);
    }
    return repairs(world)
        .flatMap(
            repair ->
                goesOn(command, world, repair) ? run(command, repair.world()) : Stream.of(repair))
        .map(
            end ->
                new Ending(
                    end.world(),
                    end.verdict() == Verdict.FAILED ? Verdict.FAILED : Verdict.CHANGED,
                    Restarts.OTHER));
  }

  /** How the change that a killed run left can end. */
  private Stream<Ending> repairs(World world) {
    if (world.unfinished() == null) {
      return Stream.of(new Ending(world, Verdict.QUIET, Restarts.NONE));
    }
    Stream<Ending> ends =
        Stream.concat(
            world
                .repaired()
                .map(done -> new Ending(done, verdict(world.unfinished()), Restarts.OTHER)),
            abandonment(world));
    return imagesPruned
        ? ends.flatMap(end -> Stream.of(end, end.with(end.world().withoutPrevious())))
        : ends;
  }

  private Stream<Ending> run(Command command, World world) {
    Optional<Change> next = next(command, world);
    boolean unanswered = command == Command.SYNC && !reachable;
    if (next.isEmpty()) {
      boolean failed = unanswered || command == Command.ROLLBACK;
      return Stream.of(new Ending(world, failed ? Verdict.FAILED : Verdict.QUIET, Restarts.NONE));
    }
    Change change = next.get();
    Restarts moving = change.to().good() ? Restarts.EACH_ONCE : Restarts.OTHER;
    Ending done =
        new Ending(
            world.after(change),
            unanswered ? Verdict.FAILED : verdict(change),
            change.to().equals(world.running()) ? Restarts.NONE : moving);
    return Stream.concat(Stream.of(done), abandonment(world));
  }

  private Stream<Ending> abandonment(World world) {
    return imagesPruned && !reachable
        ? Stream.of(new Ending(world.abandoned(), Verdict.FAILED, Restarts.OTHER))
        : Stream.empty();
  }

  private Optional<Change> next(Command command, World world) {
    return command == Command.SYNC
        ? world.update(reachable ? Optional.of(offered) : Optional.empty())
        : world.rollback();
  }

  /** A run stops after a repair that fails, and a rollback that is asked for again happens once. */
  private static boolean goesOn(Command command, World before, Ending repair) {
    return before.unfinished() == null
        || (repair.verdict() != Verdict.FAILED
            && !(command == Command.ROLLBACK && before.unfinished().isRollback()));
  }

  private static Verdict verdict(Change change) {
    return change.to().good() ? Verdict.CHANGED : Verdict.FAILED;
  }
}
