package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.Containers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has Compose stop and start a service that has lifecycle hooks. They are only in the files, so
 * they must be known to be the ones that the service was started with.
 */
final class ComposeHooks {
  private static final Logger LOG = LoggerFactory.getLogger(ComposeHooks.class);

  private final ComposeProgram compose;
  private final ComposeNotes notes;
  private final ComposeCommands run;

  ComposeHooks(
      Containers containers, ComposeProgram compose, ComposeNotes notes, HealthCheck gate) {
    this.compose = compose.with(notes.shell());
    this.notes = notes;
    this.run = new ComposeCommands(containers, compose, notes, gate);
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
