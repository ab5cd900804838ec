package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Failure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One Docker or Podman engine. It connects when first used. */
public final class Engine implements AutoCloseable {
  private static final Duration PING_INTERVAL = Duration.ofMillis(250);

  private record Known(Api.Greeting greeting, EngineInfo info) {}

  private final Api api;
  private @Nullable Known known;

  /** Each call has {@code timeout}, but for those that are known to take longer. */
  public Engine(EngineAddress address, Duration timeout) {
    this.api = new Api(address, timeout);
  }

  public Images images() {
    return new Images(api, this::info);
  }

  public Containers containers() {
    return new Containers(api);
  }

  public Swarm swarm() {
    return new Swarm(api, this::info);
  }

  /** Asked once, and again after the engine was lost or upgraded. */
  @SuppressWarnings("ReferenceEquality") // Each greeting stands for one contact.
  public synchronized EngineInfo info() {
    Api.Greeting greeting = api.greeting();
    if (known == null || known.greeting() != greeting) {
      JsonNode info = api.json(Call.to("describe itself", "GET", "/info"));
      Call version = Call.to("give its version", "GET", "/version");
      known = new Known(greeting, EngineInfo.read(greeting, info, () -> api.json(version)));
    }
    return known.info();
  }

  /** For those who can do without an engine, and will not wait long for one that hangs. */
  public EngineInfo infoBy(Deadline deadline) {
    api.greetOnce(deadline);
    return info();
  }

  /** Makes contact afresh. False where the engine has not answered by the deadline. */
  private boolean answersBy(Deadline deadline) {
    try {
      api.greet(deadline);
      return true;
    } catch (Failure failure) {
      return false;
    }
  }

  /** Throws where the engine no longer answers. */
  public void requireAnswer() {
    api.greet(Deadline.after(api.timeout()));
  }

  /** Waits for an engine that is being restarted. */
  public boolean returnsBy(Deadline deadline) {
    return deadline.await(PING_INTERVAL, () -> answersBy(deadline));
  }

  @Override
  public void close() {
    api.close();
  }
}
