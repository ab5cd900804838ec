package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.engine.Engine;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Listens to the engine's events, and reconnects after the engine restarts. */
record EngineWatch(Supplier<Engine> engines, Runnable onChange) implements Runnable {
  private static final Duration RECONNECT_DELAY = Duration.ofSeconds(1);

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
                  onChange.run();
                });
      } catch (AgentException failure) {
        // The next check of the images reports the error.
      }
      if (connected.getAndSet(false)) {
        onChange.run();
      }
      Deadline.after(RECONNECT_DELAY).sleep(RECONNECT_DELAY);
    }
  }
}
