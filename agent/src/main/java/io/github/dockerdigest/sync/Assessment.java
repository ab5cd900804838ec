package io.github.dockerdigest.sync;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How one image stands, and what would bring it into line.
 *
 * @param tagsToMove the local tags that lack the content
 * @param restartsHeld whether a quarantine or the window keeps workloads off the tag's content
 */
record Assessment(
    Goal goal,
    TagFinding tag,
    List<Reference> tagsToMove,
    List<ContainerFinding> containers,
    List<ServiceFinding> services,
    boolean restartsHeld,
    List<String> warnings) {

  /**
   * A container against the local tag.
   *
   * @param skipped whether it is stale, but is left alone unless someone names it
   * @param due whether this run is to restart it
   */
  record ContainerFinding(Container container, boolean stale, boolean skipped, boolean due) {
    boolean awaitsRestart() {
      return stale && !skipped;
    }
  }

  Optional<ImageVersion> pull() {
    return Optional.ofNullable(tag.decision().target());
  }

  List<Container> containersDue() {
    return containers.stream()
        .filter(ContainerFinding::due)
        .map(ContainerFinding::container)
        .toList();
  }

  List<ServiceFinding> servicesDue() {
    return services.stream().filter(ServiceFinding::due).toList();
  }

  Assessment with(Goal other) {
    return new Assessment(other, tag, tagsToMove, containers, services, restartsHeld, warnings);
  }

  /** With the workloads that have these ids no longer due. */
  Assessment without(Predicate<String> ids) {
    return new Assessment(
        goal,
        tag,
        tagsToMove,
        containers.stream()
            .map(
                each ->
                    ids.test(each.container().id())
                        ? new ContainerFinding(
                            each.container(), each.stale(), each.skipped(), false)
                        : each)
            .toList(),
        services.stream().filter(each -> !ids.test(each.service().id())).toList(),
        restartsHeld,
        warnings);
  }

  /** The same findings, with nothing to do in this run. */
  Assessment postponed() {
    return new Assessment(
        goal,
        tag.with(tag.decision().withoutTarget()),
        List.of(),
        without(id -> true).containers,
        List.of(),
        restartsHeld,
        warnings);
  }

  boolean hasWork() {
    return !changes(false, List.of()).isEmpty();
  }

  /** Whether something is behind and nothing holds it back, whatever this run would do. */
  boolean isBehind() {
    Status status = tag.decision().status();
    return tag.decision().awaitsPull()
        || services.stream().anyMatch(found -> found.decision().status() == Status.OUTDATED)
        || (status != Status.HELD && containers.stream().anyMatch(ContainerFinding::awaitsRestart));
  }

  Optional<AgentException> error() {
    return Stream.concat(Stream.of(tag.error()), services.stream().map(ServiceFinding::error))
        .filter(Objects::nonNull)
        .findFirst();
  }

  /**
   * The work in words: as done, or as it would be.
   *
   * @param moves where they are planned; they show what is stopped, and what joins the others
   */
  List<String> changes(boolean done, List<Workload> moves) {
    List<String> changes = new ArrayList<>();
    pull()
        .map(
            target ->
                tag.local() == null
                    ? target.digest() + " (was missing)"
                    : step(before(), target, tag.decision()))
        .ifPresent(step -> changes.add((done ? "pulled " : "would pull ") + step));
    tagsToMove.forEach(name -> changes.add((done ? "tagged " : "would tag ") + name.familiar()));
    Map<String, String> workloads = new LinkedHashMap<>();
    containersDue()
        .forEach(each -> workloads.put(each.name(), Workload.restartOf(each.name(), done)));
    moves.stream()
        .filter(move -> move.kind() != Workload.Kind.SWARM)
        .forEach(move -> workloads.put(move.name(), move.describe(done)));
    changes.addAll(workloads.values());
    for (ServiceFinding found : servicesDue()) {
      String before = found.service().digest().map(Digest::toString).orElse("unpinned");
      String step = step(before, requireNonNull(found.decision().target()), found.decision());
      changes.add((done ? "updated " : "would update ") + found.service() + ": " + step);
    }
    return changes;
  }

  private String before() {
    return tag.localRelease().orElseThrow().digest().toString();
  }

  private static String step(String before, ImageVersion target, Decision why) {
    return before + " → " + target.digest() + " (" + why.detail() + ")";
  }
}
