package io.github.dockerdigest.model;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.lab.AgentRunner;
import io.github.dockerdigest.lab.LabEngine;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import io.github.dockerdigest.model.Step.Fault;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Runs the agent, and disturbs it at one of its changes to the engine. */
final class Faults {
  /** A run, and the fault that hit it; null if the run ended before that. */
  record Result(Ran ran, Fault fault) {}

  private final AgentRunner agent;
  private final LabEngine engine;
  private final ScriptedServer proxy;
  private final Services services;

  Faults(AgentRunner agent, LabEngine engine, ScriptedServer proxy, Services services) {
    this.agent = agent;
    this.engine = engine;
    this.proxy = proxy;
    this.services = services;
  }

  Result run(Step.Disturb step, String... arguments) {
    AtomicInteger changes = new AtomicInteger();
    AtomicBoolean hit = new AtomicBoolean();
    Predicate<WireRequest> moment =
        request ->
            counts(step, request)
                && changes.incrementAndGet() == step.change()
                && !hit.getAndSet(true);
    Ran ran =
        switch (step.fault()) {
          case KILL, REBOOT -> agent.killedAt(proxy, moment, step.after(), arguments);
          case INT, TERM, HUP -> agent.signalledAt(proxy, moment, step.fault().name(), arguments);
          case PRUNE, PRUNE_ALL -> pruneAt(moment, step, arguments);
          case ENGINE_RESTART -> restartEngineAt(moment, step.after(), arguments);
        };
    if (step.fault() == Fault.REBOOT && ran.wasKilled()) {
      if (!services.haveVolumesHeld()) {
        return new Result(ran, Fault.KILL);
      }
      engine.restart();
    }
    return new Result(ran, hit.get() ? step.fault() : null);
  }

  /** Outside an update of the containers, an engine that restarts removes the worker for good. */
  private static boolean counts(Step.Disturb step, WireRequest request) {
    return request.mutates()
        && (step.fault() != Fault.ENGINE_RESTART || request.line().contains(" /containers/"));
  }

  private Ran pruneAt(Predicate<WireRequest> moment, Step.Disturb step, String... arguments) {
    proxy.on(
        moment,
        request -> {
          WireResponse early = step.after() ? proxy.forward(request) : null;
          engine.prune(step.fault() == Fault.PRUNE_ALL);
          return step.after() ? early : proxy.forward(request);
        });
    Ran ran = agent.run(arguments);
    proxy.clearScript();
    return ran;
  }

  /** The agent's request is cut off, and so are its next ones until the engine is back. */
  private Ran restartEngineAt(Predicate<WireRequest> moment, boolean after, String... arguments) {
    List<CompletableFuture<Void>> restarts = new CopyOnWriteArrayList<>();
    proxy.on(
        moment,
        request -> {
          if (after) {
            proxy.forward(request);
          }
          CountDownLatch stopped = new CountDownLatch(1);
          restarts.add(
              CompletableFuture.runAsync(
                  () -> engine.whileStopped(stopped::countDown),
                  task -> Threads.daemon(task).start()));
          stopped.await();
          throw new IOException("the engine has stopped");
        });
    Ran ran = agent.run(arguments);
    restarts.forEach(CompletableFuture::join);
    proxy.clearScript();
    return ran;
  }
}
