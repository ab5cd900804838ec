package io.github.dockerdigest.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Platform;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One Docker or Podman engine. It connects when first used. */
public final class Engine implements AutoCloseable {
  private static final Duration PING_INTERVAL = Duration.ofMillis(250);

  private static final int FIRST_API_TO_PULL_HIGHEST_LEVEL = 42;
  private static final Supplier<String> AMD64_LEVEL = Lazy.of(Amd64Level::ofThisMachine);

  private record Cached(Api.Ping ping, EngineInfo info, boolean sameClock) {}

  private final Api api;
  private final Clock clock;

  private final KnownImages knownImages = new KnownImages();
  private @Nullable Cached cached;

  /** {@code timeout} applies to each call, except for slow calls such as a pull or a stop. */
  public Engine(EngineAddress address, Duration timeout, Clock clock) {
    this.clock = clock;
    this.api = new Api(address, timeout);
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

  /** Whether the engine is reached through a unix socket, and so runs on this machine. */
  public boolean isLocal() {
    return api.address().getScheme().equals("unix");
  }

  public ContainerFiles files() {
    return new ContainerFiles(api);
  }

  public Swarm swarm() {
    return new Swarm(api, this::info);
  }

  /** Cached until the engine is unreachable or upgraded. */
  public EngineInfo info() {
    return cached().info();
  }

  @SuppressWarnings("ReferenceEquality") // Each new connection to the engine has a new instance.
  private synchronized Cached cached() {
    Api.Ping ping = api.ping();
    if (cached == null || cached.ping() != ping) {
      Instant sent = clock.instant();
      JsonNode info = api.json(Call.to("describe itself", "GET", "/info"));
      Instant engineTime = Content.creationTime(Json.text(info.path("SystemTime")));
      boolean sameClock = !engineTime.isBefore(sent) && !engineTime.isAfter(clock.instant());
      Call version = Call.to("give its version", "GET", "/version");
      cached = new Cached(ping, EngineInfo.read(ping, info, () -> api.json(version)), sameClock);
    }
    return cached;
  }

  /**
   * The platforms to look for in an index, in order, if the user has not set one. A higher {@link
   * Amd64Level}, such as {@code amd64/v3}, is used if the image has no lower one. From Docker 23,
   * Docker's classic (not containerd) image store prefers the highest level for a first pull
   * ({@code maximumSpec} in moby).
   *
   * @param current the platform of the local image, which an update keeps if possible
   */
  public List<Platform> platformsToPull(@Nullable Platform current) {
    EngineInfo info = info();
    Platform defaultPlatform = requireNonNullElse(current, info.platform());
    // The processor of an engine on another machine is unknown.
    if (!isLocal() || !defaultPlatform.architecture().equals("amd64")) {
      return List.of(defaultPlatform);
    }
    Platform highest = new Platform(defaultPlatform.os(), "amd64", AMD64_LEVEL.get());
    boolean prefersHighest =
        current == null
            && info.store() == EngineInfo.Store.CLASSIC
            && info.api().atLeast(FIRST_API_TO_PULL_HIGHEST_LEVEL);
    return prefersHighest ? List.of(highest) : List.of(defaultPlatform, highest);
  }

  /** The release of Docker or Podman, such as {@code 5.4.2}. */
  public String version() {
    return Json.text(api.json(Call.to("give its version", "GET", "/version")).path("Version"));
  }

  /**
   * Like {@link #info}, for callers that can work without an engine, and must not wait long for one
   * that hangs.
   */
  public EngineInfo infoBy(Deadline deadline) {
    api.cachedPing(deadline);
    return info();
  }

  /** Pings the engine. False if it has not answered by the deadline. */
  private boolean answersBy(Deadline deadline) {
    try {
      api.sendPing(deadline);
      return true;
    } catch (AgentException failure) {
      return false;
    }
  }

  /**
   * Calls {@code changed} after connecting, and then whenever a container, an image or a service is
   * created, removed or renamed. Returns or throws when the connection ends, after 30 minutes at
   * most.
   */
  public void watch(Runnable changed) {
    new Events(api, clock).watch(changed);
  }

  /**
   * The time of the engine's latest event, by the engine's own clock. Call this before reading the
   * engine's state, and pass the result to {@link #changedSince}.
   */
  public Instant lastEventTime() {
    return hasUsableEvents() ? new Events(api, clock).lastTime() : Instant.EPOCH;
  }

  /**
   * Whether a container, an image or a service has changed since {@code lastEvent}. It takes one
   * short request. Also true if that is unknown: if the engine has dropped events, has restarted,
   * does not answer, has a clock that differs from this host's, or is Podman.
   *
   * @param lastEvent a result of {@link #lastEventTime}, never a time from the agent's clock
   */
  public boolean changedSince(Instant lastEvent) {
    try {
      return !hasUsableEvents() || new Events(api, clock).changedSince(lastEvent);
    } catch (AgentException unknown) {
      return true;
    }
  }

  /**
   * The events of the container with this id, or of all containers that had this name. Empty on
   * Podman.
   */
  public ContainerEvents eventsOf(String container, Instant since) {
    return hasUsableEvents() && since.isBefore(clock.instant())
        ? new Events(api, clock).of(container, since)
        : new ContainerEvents(List.of());
  }

  /** The host name at which the published ports of containers can be reached. */
  public String host() {
    return isLocal() ? "localhost" : api.address().getHost();
  }

  /**
   * A query for past events must end at the engine's current time, so the clocks must agree. Podman
   * would read its whole event log for each query.
   */
  private boolean hasUsableEvents() {
    return cached().sameClock() && info().store() != EngineInfo.Store.PODMAN;
  }

  /** Throws if the engine no longer answers. */
  public void requireAnswer() {
    api.sendPing(Deadline.after(api.timeout()));
  }

  /** Waits for an engine that is being restarted. False if it has not answered by the deadline. */
  public boolean awaitAnswer(Deadline deadline) {
    return deadline.await(PING_INTERVAL, () -> answersBy(deadline));
  }

  @Override
  public void close() {
    api.close();
  }
}
