package io.github.dockerdigest.model;

import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A host as the manual describes it. It shares no code with the agent, and knows no digest.
 *
 * @param tag null once a prune has removed it
 * @param previous what a rollback goes to, or null
 * @param unfinished what a killed run had begun, or null
 */
record World(Build tag, Build running, Build previous, Set<Build> quarantine, Change unfinished) {
  /**
   * A move of the tag and the containers.
   *
   * @param withdraws what a rollback by command quarantines; null in an update
   */
  record Change(Build to, Build withdraws) {
    boolean isRollback() {
      return withdraws != null;
    }
  }

  static final World START = new World(Build.FIRST, Build.FIRST, null, Set.of(), null);

  World withTag(Build pulled) {
    return new World(pulled, running, previous, quarantine, unfinished);
  }

  World withoutPrevious() {
    return new World(tag, running, null, quarantine, unfinished);
  }

  World withoutQuarantine() {
    return new World(tag, running, previous, Set.of(), unfinished);
  }

  /** What {@code sync} has to do, given what the registry offers, if it answers. */
  Optional<Change> update(Optional<Build> offered) {
    if (tag == null) {
      return offered.map(build -> new Change(quarantine.contains(build) ? running : build, null));
    }
    Build own = quarantine.contains(tag) ? running : tag;
    Build target = offered.filter(build -> !quarantine.contains(build)).orElse(own);
    boolean arrived = target.equals(tag) && target.equals(running);
    return arrived ? Optional.empty() : Optional.of(new Change(target, null));
  }

  /** Empty where there is nothing to go back to. */
  Optional<Change> rollback() {
    return Optional.ofNullable(tag)
        .map(present -> present.equals(running) ? previous : running)
        .map(to -> new Change(to, tag));
  }

  World killedDuring(Change change) {
    return new World(change.to(), running, previous, quarantine, change);
  }

  World after(Change change) {
    Build to = change.to();
    Set<Build> bad = new HashSet<>(quarantine);
    Optional.ofNullable(to.good() ? change.withdraws() : to).ifPresent(bad::add);
    Build serving = to.good() ? to : running;
    Build before =
        Stream.of(running, previous)
            .filter(Objects::nonNull)
            .filter(build -> !build.equals(serving) && !bad.contains(build))
            .findFirst()
            .orElse(null);
    return new World(serving, serving, before, Set.copyOf(bad), null);
  }

  /** The change's image was pruned, and could not be pulled again. Nothing is quarantined. */
  World abandoned() {
    return new World(running, running, previous, quarantine, null);
  }

  /** A pull by hand since the kill stands where the killed run had only the tidying left to do. */
  Stream<World> repaired() {
    World done = after(unfinished);
    return unfinished.to().good() ? Stream.of(done, done.withTag(tag)) : Stream.of(done);
  }
}
