package io.github.dockerdigest.model;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.model.Step.Command;
import io.github.dockerdigest.model.World.Change;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Predicts how each run ends. It does not know how far a killed run came, so it follows every world
 * that is possible, and drops those that a later run rules out.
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

  /** What can be seen from outside, after a run. */
  record Seen(String tag, String running, Verdict verdict, Restarts restarts) {}

  private record Ending(World world, Verdict verdict, Restarts restarts) {
    boolean explains(Seen seen) {
      return world.tag().toString().equals(seen.tag())
          && world.running().toString().equals(seen.running())
          && verdict == seen.verdict()
          && (restarts == Restarts.OTHER || restarts == seen.restarts());
    }
  }

  private Set<World> worlds = Set.of(World.START);
  private Build offered = Build.FIRST;
  private boolean reachable = true;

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
    worlds = worlds.stream().map(world -> world.withTag(offered)).collect(toSet());
  }

  void unquarantined() {
    worlds = worlds.stream().map(World::withoutQuarantine).collect(toSet());
  }

  void killed(Command command) {
    Stream<World> repaired =
        worlds.stream()
            .filter(world -> world.unfinished() == null || goesOn(command, world.unfinished()))
            .flatMap(world -> world.unfinished() == null ? Stream.of(world) : world.repaired());
    Stream<World> further =
        repaired.flatMap(
            world -> Stream.of(world, next(command, world).map(world::killedDuring).orElse(world)));
    worlds = Stream.concat(worlds.stream(), further).collect(toSet());
  }

  /** Fails unless some possible world ends so. */
  void completed(Command command, Seen seen) {
    List<Ending> endings = worlds.stream().flatMap(world -> endings(command, world)).toList();
    assertThat(endings)
        .as("the endings that the model allows, against %s", seen)
        .anyMatch(ending -> ending.explains(seen));
    worlds = endings.stream().filter(end -> end.explains(seen)).map(Ending::world).collect(toSet());
  }

  private Stream<Ending> endings(Command command, World world) {
    Change unfinished = world.unfinished();
    if (unfinished == null) {
      return Stream.of(ending(command, world));
    }
    return world
        .repaired()
        .map(
            repaired ->
                goesOn(command, unfinished)
                    ? ending(command, repaired)
                    : new Ending(repaired, verdict(unfinished), Restarts.OTHER))
        .map(
            end ->
                new Ending(
                    end.world(),
                    end.verdict() == Verdict.FAILED ? Verdict.FAILED : Verdict.CHANGED,
                    Restarts.OTHER));
  }

  private Ending ending(Command command, World world) {
    Optional<Change> next = next(command, world);
    boolean unanswered = command == Command.SYNC && !reachable;
    if (next.isEmpty()) {
      boolean failed = unanswered || command == Command.ROLLBACK;
      return new Ending(world, failed ? Verdict.FAILED : Verdict.QUIET, Restarts.NONE);
    }
    Change change = next.get();
    Restarts moving = change.to().good() ? Restarts.EACH_ONCE : Restarts.OTHER;
    return new Ending(
        world.after(change),
        unanswered ? Verdict.FAILED : verdict(change),
        change.to().equals(world.running()) ? Restarts.NONE : moving);
  }

  private Optional<Change> next(Command command, World world) {
    return command == Command.SYNC
        ? world.update(reachable ? Optional.of(offered) : Optional.empty())
        : world.rollback();
  }

  /** A run stops after a repair that fails, and a rollback that is asked for again happens once. */
  private static boolean goesOn(Command command, Change repaired) {
    return repaired.to().good() && !(command == Command.ROLLBACK && repaired.isRollback());
  }

  private static Verdict verdict(Change change) {
    return change.to().good() ? Verdict.CHANGED : Verdict.FAILED;
  }
}
