package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.auth.Keychain;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Repository;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** All registries, with the connections, challenges and tokens that their images share. */
public final class Registries implements AutoCloseable {
  private final Network network;
  private final EngineRegistryConfig engine;
  private final BackoffStore backoffs;
  private final Clock clock;
  private final Map<List<Object>, Endpoint> endpoints = new ConcurrentHashMap<>();

  public Registries(
      RegistrySettings settings,
      EngineRegistryConfig engine,
      BackoffStore backoffs,
      Clock clock,
      RequestMetrics traffic) {
    this.network = new Network(settings, engine, traffic);
    this.engine = engine;
    this.backoffs = backoffs;
    this.clock = clock;
  }

  /** Sends nothing. {@code credentials} is asked only once the registry has wanted a login. */
  public RemoteRepository open(
      Repository repository, Function<Deadline, Optional<Credentials>> credentials) {
    Locations locations = locate(repository);
    Location origin = locations.origin();
    return new RemoteRepository(
        repository,
        mirrors(locations, Location.Serves.DIGESTS, repository, credentials),
        mirrors(locations, Location.Serves.TAGS, repository, credentials),
        () ->
            new Source(endpoint(repository.host(), origin), pull(origin, repository, credentials)));
  }

  /** The source of a copy. {@code patience} is for each request. */
  public DirectRepository toRead(
      Repository repository,
      Function<Deadline, Optional<Credentials>> credentials,
      Duration patience) {
    Location origin = locate(repository).origin();
    return new DirectRepository(
        endpoint(repository.host(), origin), pull(origin, repository, credentials), patience);
  }

  /** The target of a copy. Even its reads ask to push: only then may a new repository answer. */
  public DirectRepository toWrite(
      Repository repository,
      Function<Deadline, Optional<Credentials>> credentials,
      Duration patience) {
    // A location that stands in for the registry is for pulls.
    Location origin = locate(repository).origin();
    Location own = origin.repository().equals(repository) ? origin : Location.of(repository);
    return new DirectRepository(
        endpoint(repository.host(), own), Access.push(repository, credentials), patience);
  }

  /** For finding out where the way to a repository's registry is blocked. */
  public Route route(Repository repository) {
    return new Route(endpoint(repository.host(), locate(repository).origin()), network);
  }

  public List<Route> mirrorRoutes(Repository repository) {
    return locate(repository).mirrors().stream()
        .map(mirror -> new Route(endpoint(mirror.repository().host(), mirror), network))
        .toList();
  }

  public WebClient web() {
    return new WebClient(network);
  }

  /** The latest quota of each registry that reports one, by its name in references. */
  public Map<String, Quota> quotas() {
    Map<String, Quota> quotas = new TreeMap<>();
    endpoints
        .values()
        .forEach(each -> each.quota().ifPresent(quota -> quotas.put(each.name(), quota)));
    return quotas;
  }

  @Override
  public void close() {
    network.close();
  }

  private Locations locate(Repository repository) {
    return Locations.of(repository, engine, network.settings());
  }

  private List<Source> mirrors(
      Locations locations,
      Location.Serves excluded,
      Repository repository,
      Function<Deadline, Optional<Credentials>> credentials) {
    return locations.mirrors().stream()
        .filter(mirror -> mirror.serves() != excluded)
        .map(
            mirror ->
                new Source(
                    endpoint(mirror.repository().host(), mirror),
                    pull(mirror, repository, credentials)))
        .toList();
  }

  /** Another host gets the login that is stored under its own name. */
  private Access pull(
      Location location,
      Repository repository,
      Function<Deadline, Optional<Credentials>> credentials) {
    Repository there = location.repository();
    if (there.host().equals(repository.host())) {
      return Access.pull(there, credentials);
    }
    Keychain keychain = new Keychain(network.settings().environment());
    return Access.pull(
        there,
        deadline ->
            keychain
                .find(there, deadline)
                .or(
                    () ->
                        engine.mirrorsGetHubLogin()
                                && !endpoint(there.host(), location).isCleartext(deadline)
                            ? credentials.apply(deadline)
                            : Optional.empty()));
  }

  private Endpoint endpoint(String name, Location location) {
    return endpoints.computeIfAbsent(
        List.of(name, location.address(), location.options()),
        key ->
            new Endpoint(name, location.address(), location.options(), network, backoffs, clock));
  }
}
