package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.state.LastResults;
import io.github.dockerdigest.state.State;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Stores the results of a run: the Puppet {@link Fact}, the health records of the {@link Canary},
 * and history entries that are not part of an update. A state directory that cannot be written does
 * not fail a check.
 */
public record Recorder(State state, Clock clock, Canary canary) {

  public void recordFact(List<ImageReport> reports, Fact.Scope scope) {
    Map<String, JsonNode> fresh = Fact.entries(reports);
    update(
        before -> {
          if (scope == Fact.Scope.ALL_IMAGES) {
            return stored(fresh, clock.instant().getEpochSecond(), List.of());
          }
          Map<String, JsonNode> images = Fact.entries(before.fact());
          fresh.forEach(
              (key, entry) -> {
                if (scope == Fact.Scope.PUPPET
                    || images.containsKey(key)
                    || !entry.path("containers").isEmpty()) {
                  images.put(key, entry);
                }
              });
          return stored(images, before.sweptAt(), before.checked());
        });
  }

  /**
   * Records a check of all images that may have run out of time, and returns the fact. An image
   * that was not reached keeps its last result. The fact has {@code degraded: true} until every
   * image has been checked.
   */
  public ObjectNode recordPartialFact(List<ImageReport> checked, List<ImageReport> unchecked) {
    LastResults.Stored before = state.lastResults().read();
    Map<String, JsonNode> images = Fact.entries(unchecked);
    images.replaceAll(Fact.entries(before.fact())::getOrDefault);
    images.putAll(Fact.entries(checked));
    Set<String> reached = new TreeSet<>(before.checked());
    checked.forEach(report -> reached.add(report.image()));
    boolean complete = unchecked.stream().map(ImageReport::image).allMatch(reached::contains);
    update(
        latest ->
            complete
                ? stored(images, clock.instant().getEpochSecond(), List.of())
                : stored(images, latest.sweptAt(), List.copyOf(reached)));
    return complete ? Fact.of(images) : Fact.degraded(ErrorKind.TIMEOUT, images);
  }

  /** For a check that could not even list the containers in time. */
  public ObjectNode lastKnownFact() {
    return Fact.degraded(ErrorKind.TIMEOUT, Fact.entries(state.lastResults().read().fact()));
  }

  /** Removes an image from the fact, unless a workload uses it. */
  public void forgetIfUnused(Reference image) {
    update(
        before -> {
          Map<String, JsonNode> images = Fact.entries(before.fact());
          images.computeIfPresent(
              image.factKey(),
              (key, entry) ->
                  entry.path("containers").isEmpty() && entry.path("services").isEmpty()
                      ? null
                      : entry);
          return stored(images, before.sweptAt(), before.checked());
        });
  }

  public void watchCanary(Reference image) {
    canary.watch(List.of(state.images().get(image)));
  }

  public void addHistory(
      Reference image,
      Event.Action action,
      @Nullable Digest from,
      @Nullable Digest to,
      String why,
      Caller caller) {
    Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
    state.ifPossible(
        () ->
            state
                .history()
                .add(new Event(now, image, action, from, to, why, List.of(), caller.toString())));
  }

  private void update(UnaryOperator<LastResults.Stored> change) {
    state.ifPossible(() -> state.lastResults().update(change));
  }

  private LastResults.Stored stored(
      Map<String, JsonNode> images, long lastFullCheck, List<String> checked) {
    ObjectNode fact = Fact.of(images).deepCopy();
    // A time of 0 makes Facter ignore the stored fact. On a canary, an old fact would count the
    // time since it was written as time in good health.
    boolean isCanary = RolloutFacts.addTo(fact, state, Instant.MIN);
    return new LastResults.Stored(isCanary ? 0 : lastFullCheck, fact, checked);
  }
}
