package io.github.dockerdigest.base;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Daemon threads, which do not keep the JVM alive. */
public final class Threads {
  private Threads() {}

  public static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "docker-digest");
    thread.setDaemon(true);
    return thread;
  }

  /**
   * Applies {@code task} to every input, {@code parallelism} at a time, and keeps the order. Each
   * task must bound its own waits. The first exception, in input order, is thrown again.
   */
  public static <T, R> List<R> map(Collection<T> inputs, int parallelism, Function<T, R> task) {
    if (inputs.size() <= 1) {
      return inputs.stream().map(task).toList();
    }
    ExecutorService pool = Executors.newFixedThreadPool(parallelism, Threads::daemon);
    try {
      return inputs.stream()
          .map(input -> CompletableFuture.supplyAsync(() -> task.apply(input), pool))
          .toList()
          .stream()
          .map(Threads::join)
          .toList();
    } finally {
      pool.shutdownNow();
    }
  }

  /** Like {@link #map}, for a task without a result. */
  public static <T> void forEach(Collection<T> inputs, int parallelism, Consumer<T> task) {
    map(
        inputs,
        parallelism,
        input -> {
          task.accept(input);
          return input;
        });
  }

  public static <R> CompletableFuture<R> start(Supplier<R> task) {
    return CompletableFuture.supplyAsync(task, each -> daemon(each).start());
  }

  /** Returns the result, or rethrows the task's exception unwrapped. */
  public static <R> R join(CompletableFuture<R> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
