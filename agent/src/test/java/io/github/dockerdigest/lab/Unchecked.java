package io.github.dockerdigest.lab;

import java.util.concurrent.Callable;

/** Wraps checked exceptions, so that tests can use lambdas. */
public final class Unchecked {
  /** Work that may throw anything. */
  public interface Action {
    void run() throws Exception;
  }

  private Unchecked() {}

  public static <T> T get(Callable<T> work) {
    try {
      return work.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public static void run(Action work) {
    get(
        () -> {
          work.run();
          return null;
        });
  }
}
