package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has Compose stop and start a service that has lifecycle hooks. They are only in the files, so
 * they must be known to be the ones that the service was started with.
 */
final class ComposeHooks {
  private static final Logger LOG = LoggerFactory.getLogger(ComposeHooks.class);

  private final ComposeProgram compose;
  private final ComposeMove notes;
  private final ComposeRun run;

  ComposeHooks(Containers containers, ComposeProgram compose, ComposeMove notes, HealthCheck gate) {
    this.compose = compose;
    this.notes = notes;
    this.run = new ComposeRun(containers, compose, notes, gate);
  }

  /**
   * The config hash shows that nothing was edited. If another Compose, home directory or shell gave
   * that hash, the age of the files shows it, for hooks that use no variable.
   */
  static void requireUnedited(ComposeDrift drift, ComposeModel model, List<Inspection> replicas) {
    if (model.definition().hooks().isEmpty()) {
      return;
    }
    boolean usesVariables =
        Json.string(model.uninterpolated().hooks()).replace("$$", "").contains("$");
    if (usesVariables || !model.isOlderThan(replicas.get(0))) {
      drift.requireSameDefinition(replicas);
    }
    drift.requireSameResources(replicas.size());
  }

  void requireUnchanged() {
    if (!notes.hooks().isEmpty() && !areUnchanged()) {
      throw notes.service().needsUp("its hooks were edited during the update");
    }
  }

  /** A hook that fails must not keep a rollback from stopping a bad image. */
  void stop() {
    if (notes.hooks().has("pre_stop") && areRunnable() && !run.stop()) {
      LOG.warn("the pre_stop hook of {} failed; stopping it all the same", notes.service());
    }
  }

  /** False if there is no hook to run, and the service has not been started. */
  boolean start() {
    boolean hooked =
        (notes.hooks().has("pre_start") || notes.hooks().has("post_start")) && areRunnable();
    if (hooked) {
      run.up(false);
    }
    return hooked;
  }

  private boolean areRunnable() {
    boolean unchanged = areUnchanged();
    if (!unchanged) {
      LOG.warn("skipping the hooks of {}: its files changed during the update", notes.service());
    }
    return unchanged;
  }

  private boolean areUnchanged() {
    try {
      return ComposeModel.read(compose.withEmptyCache(), notes.service())
          .definition()
          .hooks()
          .equals(notes.hooks());
    } catch (AgentException unreadable) {
      return false;
    }
  }
}
