package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.plan.HookResult;
import io.github.dockerdigest.plan.JournalEntry;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Runs hooks, the user's commands around an update. Each is recorded in the update's {@link
 * JournalEntry} before it starts, so that it never runs twice, even after a crash.
 */
record JournalledHooks(CurrentEntry journal, StepRunner runner) {
  /** Throws unless the hook passes, or has passed in an interrupted run. */
  void run(int index) {
    HookResult result = journal.entry().resultOf(index).orElse(null);
    if (result == null) {
      journal.save(journal.entry().with(HookResult.started(index)));
      result = runner.runHook(index);
    } else if (!result.hasEnded()) {
      result = runner.endHook(index);
    }
    store(result);
    result.requirePassed();
  }

  /**
   * Ends the hooks that an interrupted run has begun, which stops the container of a {@code run}
   * hook, such as a migration. It only warns if the engine refuses, as a rollback must follow.
   */
  void endInterrupted() {
    for (HookResult result : journal.entry().hooks()) {
      try {
        if (!result.hasEnded()) {
          store(runner.endHook(result.hook()));
        }
      } catch (EngineRefusal refusal) {
        LoggerFactory.getLogger(JournalledHooks.class).warn("{}", refusal.getMessage());
      }
    }
  }

  private void store(HookResult result) {
    journal.saveIfPossible(journal.entry().with(result));
    runner.cleanUpHook(result.hook());
  }

  /** Returns the error of the first hook that fails. */
  Optional<String> runAfterwards(List<Integer> hooks) {
    try {
      hooks.forEach(this::run);
      return Optional.empty();
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException error) {
      return Optional.of(error.getMessage());
    }
  }
}
