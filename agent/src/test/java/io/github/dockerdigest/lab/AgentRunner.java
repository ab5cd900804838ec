package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Log;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.cli.Invocation;
import io.github.dockerdigest.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs the agent with its own state, settings and credentials, which all start empty. */
public final class AgentRunner implements AutoCloseable {
  private final Path home = Lab.directory("host");
  private final Map<String, String> variables = new HashMap<>();
  private final List<Unchecked.Action> cleanups = new CopyOnWriteArrayList<>();
  private final ByteArrayOutputStream apiLog = new ByteArrayOutputStream();
  private Clock clock = Clock.systemUTC();
  private boolean terminal;

  public AgentRunner(String dockerHost) {
    env("PATH", System.getenv("PATH"));
    env("HOME", home.toString());
    env("DOCKER_HOST", dockerHost);
    env("DOCKER_CONFIG", home.resolve("docker").toString());
    env("DOCKER_DIGEST_STATE_DIR", stateDirectory().toString());
    env("DOCKER_DIGEST_SOCKET", home.resolve("agent.sock").toString());
    env("DOCKER_DIGEST_CONFIG", settings("").toString());
  }

  /** A directory for the test's files. */
  public Path home() {
    return home;
  }

  public Path stateDirectory() {
    return home.resolve("state");
  }

  /** Sets a variable for all later runs. */
  public AgentRunner env(String name, String value) {
    variables.put(name, value);
    return this;
  }

  public AgentRunner unset(String name) {
    variables.remove(name);
    return this;
  }

  /** Replaces the settings file. */
  public Path settings(String yaml) {
    return Lab.write(home.resolve("config.yaml"), yaml);
  }

  /** Replaces Docker's {@code config.json}. */
  public void dockerConfig(JsonNode config) {
    Lab.write(home.resolve("docker/config.json"), config.toString());
  }

  /** Stores credentials as {@code docker login} does. */
  public void login(String registry, String user, String password) {
    String auth = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    dockerConfig(Lab.json("{'auths':{'%s':{'auth':'%s'}}}", registry, auth));
  }

  /** Fixes the clock of later runs in this JVM at the given time. */
  public AgentRunner at(Instant now) {
    clock = Clock.fixed(now, ZoneOffset.UTC);
    return this;
  }

  /** Makes later runs in this JVM behave as on a terminal. */
  public AgentRunner onTerminal() {
    terminal = true;
    return env("TERM", "xterm");
  }

  /** The content of each file in the state directory. */
  public Map<Path, String> storedState() throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(stateDirectory())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        // Closing any descriptor of the lock file would release this JVM's lock on it.
        contents.put(
            file, Files.size(file) == 0 ? "" : Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    return contents;
  }

  /** Runs in this JVM, which is fast. The result's stderr includes the agent's log. */
  public Ran run(String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status = runMain(List.of(arguments), invocation(InputStream.nullInputStream(), out, err));
    return new Ran(List.of(arguments), status, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Starts {@code api} in this JVM, as one Puppet run does. */
  public ApiSession api() {
    Pipe requests = Unchecked.get(Pipe::open);
    Pipe replies = Unchecked.get(Pipe::open);
    Invocation invocation =
        invocation(
            Channels.newInputStream(requests.source()),
            Channels.newOutputStream(replies.sink()),
            apiLog);
    Thread serving =
        Threads.daemon(
            () -> {
              try {
                runMain(List.of("api"), invocation);
              } finally {
                invocation.out().close();
              }
            });
    serving.start();
    cleanups.add(
        () -> {
          requests.sink().close();
          serving.join(Lab.PATIENCE.toMillis());
        });
    return new ApiSession(
        Channels.newOutputStream(requests.sink()), Channels.newInputStream(replies.source()));
  }

  /** The stderr of all sessions that {@link #api} has started. */
  public String apiLog() {
    return apiLog.toString(UTF_8);
  }

  /** Runs with {@code --json}. */
  public Ran json(String... arguments) {
    return run(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new));
  }

  /** Runs with {@code --json} and {@code --debug}, and fails unless the log has arrived. */
  public Ran debug(String... arguments) {
    Ran ran =
        json(Stream.concat(Stream.of(arguments), Stream.of("--debug")).toArray(String[]::new));
    assertThat(ran.stderr()).as("the log of %s", ran).containsPattern("debug: .*/manifests/");
    return ran;
  }

  /** Starts the agent in a separate JVM, which ends with the test at the latest. */
  public Child start(String... arguments) {
    return start(List.of(), arguments);
  }

  public Child start(List<String> jvmFlags, String... arguments) {
    // Under nohup the JVM would inherit an ignored SIGHUP, and then install no handler for it.
    List<String> command = new ArrayList<>(List.of("env", "--default-signal=HUP,INT"));
    command.addAll(ShippedJar.command(jvmFlags, arguments));
    Child child = new Child(command, variables);
    cleanups.add(child::close);
    return child;
  }

  /**
   * Runs in a separate JVM, which gets SIGKILL just before or after its nth change to the engine. A
   * run with fewer changes exits normally.
   */
  public Ran killedAt(ScriptedServer proxy, int change, boolean after, String... arguments) {
    AtomicInteger changes = new AtomicInteger();
    return killedAt(
        proxy,
        request -> request.mutates() && changes.incrementAndGet() == change,
        after,
        arguments);
  }

  public Ran killedAt(
      ScriptedServer proxy, Predicate<WireRequest> when, boolean after, String... arguments) {
    CompletableFuture<Child> running = new CompletableFuture<>();
    proxy.on(
        when,
        request -> {
          if (after) {
            proxy.forward(request);
          }
          running.join().kill();
          throw new IOException("killed");
        });
    running.complete(start(arguments));
    Ran ran = running.join().finish();
    proxy.clearScript();
    return ran;
  }

  /**
   * Runs in a separate JVM, which gets a signal, such as {@code TERM}, at its first matching
   * request to the engine. The request is held until the agent has logged the signal.
   */
  public Ran signalledAt(
      ScriptedServer proxy, Predicate<WireRequest> when, String signal, String... arguments) {
    CompletableFuture<Child> started = new CompletableFuture<>();
    AtomicBoolean first = new AtomicBoolean(true);
    proxy.on(
        request -> when.test(request) && first.getAndSet(false),
        request -> {
          Child child = started.join();
          Child.run("kill", "-" + signal, String.valueOf(child.process().pid())).succeeds();
          Lab.await("the agent notices " + signal)
              .until(() -> child.stderr().contains("interrupted:") || !child.process().isAlive());
          return proxy.forward(request);
        });
    started.complete(start(arguments));
    Ran ran = started.join().finish();
    proxy.clearScript();
    return ran;
  }

  @Override
  public void close() {
    cleanups.forEach(Unchecked::run);
  }

  private static int runMain(List<String> arguments, Invocation invocation) {
    return Log.redirect(invocation.err(), () -> Main.run(arguments, invocation));
  }

  private Invocation invocation(InputStream in, OutputStream out, OutputStream err) {
    return new Invocation(
        new Environment(variables),
        clock,
        in,
        new PrintStream(out, true, UTF_8),
        new PrintStream(err, true, UTF_8),
        terminal);
  }
}
