package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.spec.Hook;
import io.github.dockerdigest.spec.Hooks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which hooks an update runs, and for which workloads. A hook is a user's command that runs at a
 * set point of the update, and is identified by its index in {@code hooks}.
 */
public record UpdateHooks(List<ImageChange> images, List<Workload> workloads, Hooks hooks) {
  public Hook get(int index) {
    return hooks.all().get(index);
  }

  /**
   * The hooks that run at this point. A rollback runs only its after-rollback hooks, as the others
   * could block it, or run a migration of the older image.
   */
  public List<Integer> at(Hook.Point point) {
    return isRollback() && point != Hook.Point.AFTER_ROLLBACK
        ? List.of()
        : IntStream.range(0, hooks.all().size())
            .filter(index -> get(index).point() == point && !workloadsOf(get(index)).isEmpty())
            .boxed()
            .toList();
  }

  /** The hooks that run if no step fails. */
  public List<Integer> afterSuccess() {
    return at(isRollback() ? Hook.Point.AFTER_ROLLBACK : Hook.Point.AFTER_UPDATE);
  }

  public boolean runsAnyIfItFails() {
    return Stream.of(Hook.Point.values())
        .anyMatch(point -> point != Hook.Point.AFTER_UPDATE && !at(point).isEmpty());
  }

  public List<Workload> workloadsOf(Hook hook) {
    return workloads.stream()
        .filter(each -> runsImage(each) && hook.appliesTo(each.name()))
        .toList();
  }

  /** The workloads that are stopped for the before-start hooks, dependants first. */
  public List<Workload> stopped() {
    List<Workload> stopped = new ArrayList<>(workloads);
    List<ImageChange> migrating =
        at(Hook.Point.BEFORE_START).stream().map(index -> changeOf(get(index))).toList();
    stopped.removeIf(
        each -> !runsImage(each) || each.startsFirst() || !migrating.contains(changeOf(each)));
    Collections.reverse(stopped);
    return stopped;
  }

  /** The image of a {@code run} hook: the newer one, also in a rollback. */
  public String imageFor(Workload workload) {
    return retagOf(workload)
        .map(tag -> isRollback() ? tag.previous() : tag.to())
        .map(Digest::toString)
        .orElse(workload.image().localName().toString());
  }

  /**
   * The hook's environment variables. {@code FROM} is what ran before, and {@code TO} what runs
   * afterwards, as in the history.
   */
  public Map<String, String> variablesOf(Hook hook) {
    Event event = changeOf(hook).event();
    boolean undone = hook.point() == Hook.Point.AFTER_ROLLBACK && !isRollback();
    return Map.of(
        "DOCKER_DIGEST_IMAGE", event.image().toString(),
        "DOCKER_DIGEST_FROM", Objects.toString(undone ? event.to() : event.from(), ""),
        "DOCKER_DIGEST_TO", Objects.toString(undone ? event.from() : event.to(), ""));
  }

  public boolean isRollback() {
    return images.get(0).event().action() == Event.Action.ROLLED_BACK;
  }

  List<Step> beforeStop() {
    return steps(Hook.Point.BEFORE_STOP).toList();
  }

  List<Step> beforeStart() {
    return Stream.concat(
            stopped().stream().map(each -> new Step(Step.Kind.STOP, workloads.indexOf(each))),
            steps(Hook.Point.BEFORE_START))
        .toList();
  }

  /** Puts the hooks around the other changes, in the order in which they run. */
  public List<Change> around(List<Change> changes) {
    Map<Boolean, List<Change>> isPull =
        changes.stream()
            .collect(Collectors.partitioningBy(each -> each.action() == Change.Verb.PULL));
    return Stream.of(
            requireNonNull(isPull.get(true)),
            changes(at(Hook.Point.BEFORE_STOP)),
            changes(at(Hook.Point.BEFORE_START)),
            requireNonNull(isPull.get(false)),
            changes(afterSuccess()))
        .flatMap(List::stream)
        .toList();
  }

  private List<Change> changes(List<Integer> indexes) {
    return indexes.stream()
        .map(this::get)
        .map(
            hook ->
                new Change(
                    Change.Verb.RUN,
                    hook.point().toString(),
                    hook.toString(),
                    "it is set in `hooks`"))
        .toList();
  }

  private Stream<Step> steps(Hook.Point point) {
    return at(point).stream().map(index -> new Step(Step.Kind.HOOK, index));
  }

  /** False for a stopped workload, and for one that is restarted only as a dependant. */
  private boolean runsImage(Workload workload) {
    return workload.running()
        && !workload.isRestartOnly()
        && (workload.image().repository().equals(changeOf(workload).image().repository())
            || retagOf(workload).filter(tag -> !tag.to().equals(tag.previous())).isPresent());
  }

  private Optional<Update.Retag> retagOf(Workload workload) {
    return changeOf(workload).tags().stream()
        .filter(tag -> tag.name().equals(workload.image()))
        .findFirst();
  }

  private ImageChange changeOf(Hook hook) {
    return changeOf(workloadsOf(hook).get(0));
  }

  private ImageChange changeOf(Workload workload) {
    return images.stream()
        .filter(each -> each.event().workloads().contains(workload.name()))
        .findFirst()
        .orElse(images.get(0));
  }
}
