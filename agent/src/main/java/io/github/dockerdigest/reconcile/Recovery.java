package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.execute.UpdateRunner;
import io.github.dockerdigest.execute.UpdateRunner.Result;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.Unhealthy;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/**
 * Finishes or rolls back the updates whose process has died. It finds them in the journal, which
 * records the progress of each update on disk.
 */
public record Recovery(State state, UpdateRunner runner) {
  static final String RESUMED = "finished an interrupted update";

  /** The updates whose process has died. A running update holds its locks. */
  public List<Update> interrupted() {
    return state.interruptedUpdates();
  }

  /** The error that reports an interrupted update. */
  public static AgentException errorOf(Update update) {
    List<String> workloads = update.workloads().stream().map(Workload::name).toList();
    return new AgentException(
        ErrorCode.UPDATE_INTERRUPTED,
        "the update of %s was interrupted%s; `docker-digest sync %s` finishes or undoes it"
            .formatted(
                update.name(),
                workloads.isEmpty() ? "" : ", and " + String.join(", ", workloads) + " may be down",
                update.references().get(0).familiar()));
  }

  /**
   * Resumes all of them at once, as their workloads may be down. No freeze or maintenance window
   * delays this.
   */
  public Map<Update, Outcome> resume(List<Update> updates) {
    List<Outcome> outcomes = Threads.map(updates, Math.max(1, updates.size()), this::resume);
    Map<Update, Outcome> byUpdate = new LinkedHashMap<>();
    IntStream.range(0, updates.size())
        .forEach(index -> byUpdate.put(updates.get(index), outcomes.get(index)));
    return byUpdate;
  }

  /** If another process is still running the update, this only waits until it ends. */
  public Outcome resume(Update update) {
    try {
      Optional<Result> result = runner.resume(update);
      if (result.isEmpty()) {
        return Outcome.NOTHING;
      }
      AgentException error = result.get().error();
      if (error == null) {
        return new Outcome(List.of(result.get().handover().orElse(RESUMED)), null);
      }
      return Outcome.failed(
          error instanceof Unhealthy
              ? error
              : error.within("resuming the interrupted update of " + update.name()));
    } catch (AgentException lockError) {
      return Outcome.failed(lockError);
    }
  }

  boolean anyUnfinished(Set<String> locks) {
    return !overlapping(locks).isEmpty();
  }

  /** Waits for, or resumes, the unfinished update of an image. */
  public Outcome resumeAll(Reference image) {
    return resumeAll(Set.of(Update.lockOf(image)));
  }

  /** Waits for, or resumes, every unfinished update that needs one of the locks. */
  Outcome resumeAll(Set<String> locks) {
    return resume(overlapping(locks)).values().stream().reduce(Outcome.NOTHING, Outcome::then);
  }

  /**
   * Warns of temporary containers that belong to no update in the journal. Only the user can tell
   * whether they are still needed.
   */
  void warnOfLeftovers(Engine engine, Inventory inventory) {
    if (inventory.temporary().isEmpty() || !state.journal().unfinished().isEmpty()) {
      return;
    }
    inventory.temporary().stream()
        .filter(name -> engine.containers().named(name).isPresent())
        .forEach(
            name ->
                LoggerFactory.getLogger(Recovery.class)
                    .warn(
                        "container {} is left from an earlier update; check that the container with"
                            + " the name before the suffix runs, then remove this one",
                        name));
  }

  private List<Update> overlapping(Set<String> locks) {
    return state.journal().unfinished().stream()
        .filter(update -> !Collections.disjoint(update.locks(), locks))
        .toList();
  }
}
