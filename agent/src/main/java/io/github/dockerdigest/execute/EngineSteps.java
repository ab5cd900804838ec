package io.github.dockerdigest.execute;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Progress;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.HookResult;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.Step;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.workload.HookRunner;
import io.github.dockerdigest.workload.Removed;
import io.github.dockerdigest.workload.Superseded;
import io.github.dockerdigest.workload.Unhealthy;
import io.github.dockerdigest.workload.WorkloadSteps;
import java.time.Duration;
import java.util.List;

/**
 * Runs an update's steps on the engine, and repeats a step that a concurrent {@code docker system
 * prune} has broken.
 */
record EngineSteps(
    Engine engine,
    JournalEntry entry,
    WorkloadSteps workloads,
    HookRunner hooks,
    UpdateImages images,
    ImageRetention retention,
    Progress progress)
    implements StepRunner {

  private static final int ATTEMPTS = 5;
  private static final Duration PAUSE = Duration.ofMillis(200);

  @Override
  public void run(Step step) {
    Runnable setTags = () -> images.setTags(entry);
    Runnable restoreTags = () -> images.restoreTags(entry);
    try {
      switch (step.kind()) {
        case TAG -> retrying(() -> images.setTags(entry, imageOf(step)));
        case PREPARE -> retrying(setTags, () -> workloads.prepare(workloadOf(step)));
        case STOP -> workloads.stop(workloadOf(step));
        case HOOK -> throw new IllegalArgumentException("a hook needs the journal");
        case REPLACE -> {
          progress.show(
              entry.update().name(),
              "updating " + workloadOf(step).name() + ", and waiting until it is healthy");
          // A systemd unit would pull a missing tag itself, and could get a different image.
          if ((workloadOf(step).isCreatedFromTag() || followsWait(step))
              && images.hasMovedTag(entry.update())) {
            retrying(setTags);
          }
          retrying(setTags, () -> workloads.replace(workloadOf(step)));
        }
        case VERIFY -> workloads.verify(workloadOf(step));
        case RESTORE_TAG -> retrying(() -> images.restoreTags(entry, imageOf(step)));
        case RESTORE -> {
          progress.show(entry.update().name(), "rolling back " + workloadOf(step).name());
          if (workloadOf(step).isCreatedFromTag()) {
            retrying(restoreTags);
          }
          retrying(restoreTags, () -> workloads.restore(workloadOf(step)));
        }
        case VERIFY_RESTORED -> workloads.verifyRestored(workloadOf(step));
      }
    } finally {
      progress.clear(entry.update().name());
    }
  }

  @Override
  public HookResult runHook(int index) {
    progress.show(entry.update().name(), "running the " + entry.update().hooks().get(index));
    try {
      return hooks.run(index);
    } finally {
      progress.clear(entry.update().name());
    }
  }

  @Override
  public HookResult endHook(int index) {
    return hooks.end(index);
  }

  @Override
  public void cleanUpHook(int index) {
    hooks.cleanUp(index);
  }

  @Override
  public boolean isDown(Step step) {
    return workloads.isDown(workloadOf(step));
  }

  @Override
  public void cleanUp(boolean rolledBack) {
    if (images.hasLostTag(entry.update())) {
      retrying(rolledBack ? () -> images.restoreTags(entry) : () -> images.setTags(entry));
    }
    workloads.cleanUp(rolledBack);
  }

  @Override
  public void trimKeptImages(Reference image, int keep) {
    retention.trim(image, keep);
  }

  @Override
  public void removeUnusedImages(ImageChange change) {
    retention.removeOlder(change.image(), change.policy().get(PolicyKey.KEEP));
    if (change.isTrackedMove()) {
      retention.removeTagBefore(requireNonNull(change.previousTag()).name());
    }
  }

  @Override
  public void requireEngine() {
    engine.requireAnswer();
  }

  @Override
  public boolean awaitEngine() {
    return engine.awaitAnswer(Deadline.after(entry.update().policy().healthTimeout()));
  }

  /** Whether a hook or another workload's restart has left time for a {@code docker pull}. */
  private boolean followsWait(Step step) {
    List<Step> steps = entry.update().steps();
    return steps.get(steps.indexOf(step) - 1).kind() != Step.Kind.PREPARE;
  }

  private void retrying(Runnable step) {
    retrying(() -> {}, step);
  }

  private void retrying(Runnable beforeRetry, Runnable step) {
    for (int attempt = 1; ; attempt++) {
      try {
        if (attempt > 1) {
          beforeRetry.run();
        }
        step.run();
        return;
      } catch (EngineUnavailableException | Unhealthy | Superseded notByPrune) {
        throw notByPrune;
      } catch (AgentException error) {
        boolean pruned =
            Removed.isCauseOf(error) || (attempt == 1 && images.hasLostTag(entry.update()));
        if (attempt == ATTEMPTS || !pruned) {
          throw error;
        }
        Deadline.after(PAUSE).sleep(PAUSE);
      }
    }
  }

  private ImageChange imageOf(Step step) {
    return entry.update().images().get(step.target());
  }

  private Workload workloadOf(Step step) {
    return entry.update().workloads().get(step.target());
  }
}
