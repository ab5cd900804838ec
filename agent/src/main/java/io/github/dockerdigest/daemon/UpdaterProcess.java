package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.execute.SelfUpdate;
import io.github.dockerdigest.execute.UpdateRunner;
import io.github.dockerdigest.settings.Settings;

/** Runs in the container that updates the agent's own, and watches the new agent's probation. */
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
