package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Exec;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.HookResult;
import io.github.dockerdigest.plan.UpdateHooks;
import io.github.dockerdigest.spec.Hook;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * Runs the hooks of one update: the user's commands, each in a running container, in a one-off
 * container or on the host. A command is an argument list, which no shell reads.
 */
public final class HookRunner {
  private static final int LOG_LINES = 20;

  private final Engine engine;
  private final HostImages images;
  private final Environment environment;
  private final HookTargets targets;
  private final UpdateHooks hooks;

  HookRunner(
      Engine engine,
      HostImages images,
      Environment environment,
      HookTargets targets,
      UpdateHooks hooks) {
    this.engine = engine;
    this.images = images;
    this.environment = environment;
    this.targets = targets;
    this.hooks = hooks;
  }

  /** Throws only if the engine is unavailable. */
  public HookResult run(int index) {
    Hook hook = hooks.get(index);
    try {
      return switch (hook.kind()) {
        case EXEC -> exec(index, hook);
        case RUN -> container(index).run();
        case HOST -> onHost(index, hook);
      };
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException error) {
      return HookResult.incomplete(index, hook, "could not run: " + error.getMessage(), List.of());
    }
  }

  /** For a hook that an interrupted run has begun. Only a container keeps its exit status. */
  public HookResult end(int index) {
    Hook hook = hooks.get(index);
    return hook.kind() == Hook.Kind.RUN
        ? container(index).end(true)
        : HookResult.incomplete(index, hook, "was interrupted", List.of());
  }

  public void cleanUp(int index) {
    try {
      if (hooks.get(index).kind() == Hook.Kind.RUN) {
        container(index).remove();
      }
    } catch (EngineRefusal refusal) {
      LoggerFactory.getLogger(HookRunner.class).warn("{}; remove it later", refusal.getMessage());
    }
  }

  /** The hook is skipped if no container runs, so that a crashed workload can still be updated. */
  private HookResult exec(int index, Hook hook) {
    HookResult result =
        HookResult.skipped(index, hook, "no container of the workload runs on this host");
    List<String> output = new ArrayList<>();
    for (Inspection container : targets.of(hook, hooks.workloadsOf(hook))) {
      Exec exec =
          engine
              .containers()
              .exec(container, hook.command(), hooks.variablesOf(hook), hook.timeout());
      output.addAll(exec.output());
      result =
          exec.didNotStart()
              ? HookResult.incomplete(index, hook, "could not start in " + container, last(output))
              : HookResult.of(index, hook, exec.status(), last(output));
      if (!result.hasPassed()) {
        break;
      }
    }
    return result;
  }

  private HookResult onHost(int index, Hook hook) {
    List<String> command = new ArrayList<>(hook.command());
    command.set(0, targets.program(hook).toString());
    Map<String, String> variables = new HashMap<>(environment.variables());
    variables.putAll(hooks.variablesOf(hook));
    try {
      Subprocess.Tail tail =
          Subprocess.runForTail(
              Subprocess.inOwnSession(command, environment),
              new Environment(variables),
              Deadline.after(hook.timeout()));
      return HookResult.of(index, hook, tail.status(), last(tail.output().lines().toList()));
    } catch (IOException e) {
      return HookResult.incomplete(index, hook, "could not start: " + Text.cause(e), List.of());
    }
  }

  private HookContainer container(int index) {
    return new HookContainer(engine, images, hooks, index);
  }

  private static List<String> last(List<String> lines) {
    return lines.stream().skip(Math.max(0, lines.size() - LOG_LINES)).map(Text::printable).toList();
  }
}
