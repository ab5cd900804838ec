package io.github.dockerdigest.lab;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/**
 * Gives each test an empty engine, an empty repository and an agent that has never run. A plain
 * {@code @Test} gets the classic store; see {@link OnBothStores} and {@link #use}.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
public abstract class LabTest {
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  protected final TestRepository app = repository();
  protected LabEngine engine;
  protected AgentRunner agent;

  /** Switches to the shared engine with that store, and to a new agent. */
  protected void use(ImageStore store) {
    engine = LabEngine.shared(store);
    opened.push(engine::reset);
    agent = closeLater(new AgentRunner(engine.host()));
  }

  /** Another repository, with its own proxy. */
  protected final TestRepository repository() {
    return closeLater(new TestRepository(LabRegistry.shared()));
  }

  /** Puts a scripted proxy between the agent and the engine. */
  protected final ScriptedServer proxyEngine() {
    return connect(ScriptedServer.onUnixSocket(engine::send));
  }

  /** Forwards the first matching request, then restarts the engine and closes the connection. */
  protected final void restartEngineAfterFirst(ScriptedServer proxy, String regex) {
    AtomicBoolean first = new AtomicBoolean(true);
    proxy.on(
        request -> request.line().matches(regex) && first.getAndSet(false),
        request -> {
          engine.send(request);
          engine.restart();
          throw new IOException("interrupted");
        });
  }

  /** Forwards the first matching request, and runs {@code action} before sending the response. */
  protected static void afterFirst(ScriptedServer proxy, String regex, Runnable action) {
    AtomicBoolean first = new AtomicBoolean(true);
    proxy.on(
        request -> request.line().matches(regex) && first.getAndSet(false),
        request -> {
          WireResponse response = proxy.forward(request);
          action.run();
          return response;
        });
  }

  /** Makes this server the agent's engine. */
  protected final ScriptedServer connect(ScriptedServer server) {
    agent.env("DOCKER_HOST", server.host());
    return closeLater(server);
  }

  protected final <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  @BeforeEach
  final void useClassicStoreByDefault() {
    if (engine == null) {
      use(ImageStore.CLASSIC);
    }
  }

  @AfterEach
  final void closeAll() {
    Assertions.assertAll(opened.stream().<Executable>map(resource -> resource::close));
  }
}
