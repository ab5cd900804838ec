package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.engine.Engine;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Follows the engine's events, through its restarts. */
record EngineWatch(Supplier<Engine> engines, Runnable changed) implements Runnable {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  @Override
  public void run() {
    AtomicBoolean connected = new AtomicBoolean();
    while (!Thread.currentThread().isInterrupted()) {
      try {
        engines
            .get()
            .watch(
                () -> {
                  connected.set(true);
                  changed.run();
                });
      } catch (AgentException failure) {
        // The round that follows finds out what is wrong, and says so.
      }
      if (connected.getAndSet(false)) {
        changed.run();
      }
      Deadline.after(PAUSE).sleep(PAUSE);
    }
  }
}
