package io.github.dockerdigest.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs another program, with a deadline and a limit on its output. */
public final class Subprocess {
  private static final int OUTPUT_LIMIT = 1 << 20;

  /** What a program left. Each stream is cut at 1 MiB. */
  public record Result(int status, String stdout, String stderr) {}

  private Subprocess() {}

  /**
   * Runs {@code command}, whose first word is a program's path. At the deadline the program and its
   * children are killed.
   */
  public static Result run(
      List<String> command, Environment environment, String input, Deadline deadline)
      throws IOException, TimeoutException {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().clear();
    builder.environment().put("HOME", environment.home().toString());
    builder.environment().putAll(environment.variables());
    Process process = builder.start();
    try {
      Future<String> stdout = drain(process.getInputStream());
      Future<String> stderr = drain(process.getErrorStream());
      feed(process, input);
      if (!process.waitFor(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        throw new TimeoutException();
      }
      return new Result(process.exitValue(), await(stdout, deadline), await(stderr, deadline));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    } catch (ExecutionException e) {
      throw new IOException(e);
    } finally {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static void feed(Process process, String input) {
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(input.getBytes(UTF_8));
    } catch (IOException e) {
      // The program ended without reading; its status tells the rest.
    }
  }

  private static Future<String> drain(InputStream stream) {
    FutureTask<String> task =
        new FutureTask<>(
            () -> {
              try (stream) {
                byte[] kept = stream.readNBytes(OUTPUT_LIMIT);
                stream.transferTo(OutputStream.nullOutputStream());
                return new String(kept, UTF_8);
              }
            });
    Threads.daemon(task).start();
    return task;
  }

  private static String await(Future<String> output, Deadline deadline)
      throws InterruptedException, ExecutionException, TimeoutException {
    return output.get(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS);
  }
}
