package io.github.dockerdigest.execute;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.HookResult;
import io.github.dockerdigest.plan.Step;
import io.github.dockerdigest.plan.Update.ImageChange;

/** The effects of one update on the host. The {@link Executor} decides when each happens. */
interface StepRunner {
  /** Throws if the step fails. */
  void run(Step step);

  /** Runs a hook, one of the user's commands around the update, that has not begun. */
  HookResult runHook(int index);

  /**
   * Returns the result of a hook that an interrupted run started, and stops it if it still runs.
   */
  HookResult endHook(int index);

  /** Removes what a hook has left behind. Call it after the hook's result has been stored. */
  void cleanUpHook(int index);

  /** Whether the workload of a step should be running, but is stopped or gone. */
  boolean isDown(Step step);

  /** Removes temporary containers, and sets any tag again that a prune has removed. */
  void cleanUp(boolean rolledBack);

  /** Removes previous images beyond the newest {@code keep}. */
  void trimKeptImages(Reference image, int keep);

  /**
   * Removes the images that the agent pulled for the change's image, and that nothing uses any
   * more.
   */
  void removeUnusedImages(ImageChange change);

  /** Throws if the engine does not answer. */
  void requireEngine();

  /** Waits for an engine that is being restarted. False if it has not come back in time. */
  boolean awaitEngine();
}
