package io.github.dockerdigest.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.image.Platform;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One Docker or Podman engine. It connects when first used. */
public final class Engine implements AutoCloseable {
  private static final Duration PING_INTERVAL = Duration.ofMillis(250);

  private static final Duration LONGEST_WATCH = Duration.ofMinutes(30);
  private static final int PULLS_HIGHEST_LEVEL = 42;
  private static final Supplier<String> AMD64_LEVEL = Lazy.of(Amd64Level::ofThisMachine);

  private record Known(Api.Greeting greeting, EngineInfo info) {}

  private final Api api;

  /** The processor of an engine on another machine is unknown. */
  private final boolean local;

  private final KnownImages knownImages = new KnownImages();
  private @Nullable Known known;

  /** Each call has {@code timeout}, but for those that are known to take longer. */
  public Engine(EngineAddress address, Duration timeout) {
    this.api = new Api(address, timeout);
    this.local = address.uri().getScheme().equals("unix");
  }

  public Images images() {
    return new Images(api, this::info, knownImages);
  }

  public Containers containers() {
    return new Containers(api);
  }

  public Volumes volumes() {
    return new Volumes(api);
  }

  public Networks networks() {
    return new Networks(api);
  }

  /** Whether it is reached through a unix socket, and so runs on this machine. */
  public boolean isLocal() {
    return api.address().getScheme().equals("unix");
  }

  public ContainerFiles files() {
    return new ContainerFiles(api);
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

  /**
   * The platforms to look for in an index, in order, if the user has chosen none. A higher amd64
   * level serves if an image has no lower one. From Docker 23 on, the classic store prefers the
   * highest for a first pull (moby, {@code maximumSpec}).
   *
   * @param current that of the local image, which an update keeps if it can
   */
  public List<Platform> platformsToPull(@Nullable Platform current) {
    EngineInfo info = info();
    Platform usual = requireNonNullElse(current, info.platform());
    if (!local || !usual.architecture().equals("amd64")) {
      return List.of(usual);
    }
    Platform highest = new Platform(usual.os(), "amd64", AMD64_LEVEL.get());
    boolean prefersHighest =
        current == null
            && info.store() == EngineInfo.Store.CLASSIC
            && info.api().atLeast(PULLS_HIGHEST_LEVEL);
    return prefersHighest ? List.of(highest) : List.of(usual, highest);
  }

  /** The release of Docker or Podman, such as {@code 5.4.2}. */
  public String version() {
    return Json.text(api.json(Call.to("give its version", "GET", "/version")).path("Version"));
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
    } catch (AgentException failure) {
      return false;
    }
  }

  /**
   * Calls {@code changed} on connecting, and then whenever a container, an image or a service
   * comes, goes or is renamed. It returns or throws when the connection ends, after half an hour at
   * most.
   */
  public void watch(Runnable changed) {
    ObjectNode filters = Json.object();
    Stream.of("container", "image", "service").forEach(filters.putArray("type")::add);
    Stream.of(
            "create", "destroy", "rename", "update", "remove", "pull", "load", "tag", "untag",
            "delete")
        .forEach(filters.putArray("event")::add);
    api.stream(
        Call.to("report its events", "GET", "/events")
            .query("filters", filters)
            .within(LONGEST_WATCH),
        events -> {
          byte[] unread = new byte[8192];
          do {
            changed.run();
          } while (events.read(unread) >= 0);
          return true;
        });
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
