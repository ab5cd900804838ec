package io.github.dockerdigest.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Runs another program, with a deadline and a limit on its output. */
public final class Subprocess {
  private static final int OUTPUT_LIMIT = 1 << 20;
  private static final int TAIL_LIMIT = 8 << 10;
  private static final Duration POLL = Duration.ofMillis(20);
  private static final Duration WAIT_FOR_LAST_OUTPUT = Duration.ofMillis(500);

  /**
   * A program's exit status and output. Each stream is truncated at its limit, by default 1 MiB.
   */
  public record Result(int status, String stdout, String stderr) {}

  /** The end of a program's output. {@code status} is empty if it was killed at the deadline. */
  public record Tail(OptionalInt status, String output) {}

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
    Process process = builder(command, environment).start();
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
      kill(process);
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

  /**
   * Runs a user's program, whose output is only for a log. The program may leave a child running,
   * and that child may keep the output open.
   */
  public static Tail runForTail(List<String> command, Environment environment, Deadline deadline)
      throws IOException {
    Process process = builder(command, environment).redirectErrorStream(true).start();
    process.getOutputStream().close();
    AtomicReference<String> tail = new AtomicReference<>("");
    Thread reader = Threads.daemon(() -> keepTail(process, tail));
    reader.start();
    try {
      boolean ended = deadline.await(POLL, () -> !process.isAlive());
      Deadline.after(WAIT_FOR_LAST_OUTPUT).await(POLL, () -> !reader.isAlive());
      return new Tail(
          ended ? OptionalInt.of(process.exitValue()) : OptionalInt.empty(),
          requireNonNull(tail.get()));
    } finally {
      kill(process);
    }
  }

  private static ProcessBuilder builder(List<String> command, Environment environment) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().clear();
    builder.environment().put("HOME", environment.home().toString());
    builder.environment().putAll(environment.variables());
    return builder;
  }

  private static void kill(Process process) {
    List<ProcessHandle> children = process.descendants().toList();
    // Process.destroy would also close stdin, which blocks while a write to it is blocked.
    process.toHandle().destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  private static void keepTail(Process process, AtomicReference<String> tail) {
    char[] chunk = new char[TAIL_LIMIT];
    try (Reader output = process.inputReader(UTF_8)) {
      for (int count = output.read(chunk); count >= 0; count = output.read(chunk)) {
        String text = tail.get() + String.valueOf(chunk, 0, count);
        tail.set(text.substring(Math.max(0, text.length() - TAIL_LIMIT)));
      }
    } catch (IOException e) {
      // The output ends here. The exit status reports any error.
    }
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
