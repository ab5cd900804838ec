package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a service's Compose lifecycle hooks, such as {@code post_start}, by stopping and starting it
 * with Compose. Compose reads the hooks from the current files, so they are run only if they have
 * not changed since the update was planned.
 */
final class ComposeHooks {
  private static final Logger LOG = LoggerFactory.getLogger(ComposeHooks.class);

  private final ComposeNotes notes;
  private final ComposeCommands commands;

  ComposeHooks(ComposeCommands commands, ComposeNotes notes) {
    this.notes = notes;
    this.commands = commands;
  }

  void requireUnchanged() {
    if (!notes.hooks().isEmpty() && !areUnchanged()) {
      throw notes.service().needsUp("its hooks were edited during the update");
    }
  }

  /** A failed hook must not prevent a rollback from stopping a bad image. */
  void stop() {
    if (notes.hooks().has("pre_stop") && areRunnable() && !commands.stop()) {
      LOG.warn("the pre_stop hook of {} failed; stopping the service anyway", notes.service());
    }
  }

  /** Starts the service if it has a start hook. Otherwise returns false. */
  boolean start() {
    boolean hasStartHook =
        (notes.hooks().has("pre_start") || notes.hooks().has("post_start")) && areRunnable();
    if (hasStartHook) {
      commands.up(false);
    }
    return hasStartHook;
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
      return commands.readFiles().definition().hooks().equals(notes.hooks());
    } catch (AgentException unreadable) {
      return false;
    }
  }
}
