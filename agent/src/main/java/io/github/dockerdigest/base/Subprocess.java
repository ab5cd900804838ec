package io.github.dockerdigest.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Runs another program, with a deadline and a limit on its output. */
public final class Subprocess {
  private static final int OUTPUT_LIMIT = 1 << 20;

  /**
   * A program's exit status and output. Each stream is truncated at its limit, by default 1 MiB.
   */
  public record Result(int status, String stdout, String stderr) {}

  private Subprocess() {}

  /**
   * Runs {@code command}, whose first word is a program's path. At the deadline the program and its
   * children are killed.
   */
  public static Result run(
      List<String> command, Environment environment, String input, Deadline deadline)
      throws IOException, TimeoutException {
    return run(command, environment, input, deadline, OUTPUT_LIMIT);
  }

  /** Runs a program whose stdout may be up to {@code limit} bytes long. */
  public static Result run(
      List<String> command, Environment environment, String input, Deadline deadline, int limit)
      throws IOException, TimeoutException {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().clear();
    builder.environment().put("HOME", environment.home().toString());
    builder.environment().putAll(environment.variables());
    Process process = builder.start();
    try {
      Future<String> stdout = drain(process.getInputStream(), limit);
      Future<String> stderr = drain(process.getErrorStream(), OUTPUT_LIMIT);
      // A program that never reads would block the write, past any deadline.
      Threads.daemon(() -> feed(process, input)).start();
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
      // Process.destroy would also close stdin, which blocks while a write to it is blocked.
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  /**
   * Wraps the command in {@code setsid}, so that Ctrl-C or a hang-up in the agent's terminal does
   * not kill it during an update.
   */
  public static List<String> inOwnSession(List<String> command, Environment environment) {
    return Stream.concat(
            environment.program("setsid").map(Path::toString).stream(), command.stream())
        .toList();
  }

  private static void feed(Process process, String input) {
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(input.getBytes(UTF_8));
    } catch (IOException e) {
      // The program exited without reading its input. Its exit status reports any error.
    }
  }

  private static Future<String> drain(InputStream stream, int limit) {
    FutureTask<String> task =
        new FutureTask<>(
            () -> {
              try (stream) {
                byte[] kept = stream.readNBytes(limit);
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
