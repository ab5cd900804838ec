package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A running program, with its output in files. */
public final class Child implements AutoCloseable {
  private final List<String> command;
  private final Path output = Lab.directory("child");
  private final Process process;

  /** Starts {@code command} with the lab's environment and these extra variables. */
  public Child(List<String> command, Map<String, String> variables) {
    this.command = List.copyOf(command);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(output.resolve("stdout").toFile())
            .redirectError(output.resolve("stderr").toFile());
    builder.environment().putAll(variables);
    this.process = Unchecked.get(builder::start);
  }

  /** Runs one of the lab's tools, such as crane or htpasswd, until it exits. */
  public static Ran run(String... command) {
    return new Child(List.of(command), Map.of()).finish();
  }

  public Process process() {
    return process;
  }

  public String stdout() {
    return read("stdout");
  }

  public String stderr() {
    return read("stderr");
  }

  /** Closes stdin and waits for the program to exit. */
  public Ran finish() {
    Unchecked.run(process.getOutputStream()::close);
    if (!Unchecked.get(() -> process.waitFor(Lab.PATIENCE.toSeconds(), TimeUnit.SECONDS))) {
      process.destroyForcibly();
      throw new AssertionError(command + " did not end:\n" + stdout() + stderr());
    }
    return new Ran(command, process.exitValue(), stdout(), stderr());
  }

  /** Sends SIGTERM and waits. */
  public Ran stop() {
    process.destroy();
    return finish();
  }

  /** Sends SIGKILL and waits. */
  public Ran kill() {
    process.destroyForcibly();
    return finish();
  }

  /** Waits until a server is up, and fails at once if it exits. */
  public void awaitReady(Callable<Boolean> ready) {
    Lab.await(command + " is ready")
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(
            () -> {
              if (!process.isAlive()) {
                throw new IllegalStateException("ended early: " + finish());
              }
              return ready.call();
            });
  }

  @Override
  public void close() {
    kill();
  }

  private String read(String stream) {
    return new String(Unchecked.get(() -> Files.readAllBytes(output.resolve(stream))), UTF_8);
  }
}
