package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.execute.SelfUpdate;
import io.github.dockerdigest.execute.UpdateRunner;
import io.github.dockerdigest.settings.Settings;

/**
 * Runs in a temporary container that replaces the agent's own container with a new one. It also
 * watches the new agent during probation, and rolls it back if it fails. See {@link SelfUpdate}.
 */
public record UpdaterProcess(Dependencies dependencies) {
  /** Returns the exit status. */
  public int run() {
    Settings settings = dependencies.settings();
    UpdateRunner runner = dependencies.reconciler(settings).updater().runner();
    SelfUpdate selfUpdate = runner.selfUpdate();
    Threads.daemon(
            new ProbationLoop(
                () -> dependencies.state(settings),
                () -> dependencies.reconciler(settings),
                selfUpdate::onProbation,
                () -> {}))
        .start();
    return selfUpdate.finish(runner) ? 0 : 1;
  }
}
