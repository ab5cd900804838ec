package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Keychain;
import io.github.dockerdigest.image.Repository;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The entry point to all registries. Images share its connections, challenges and tokens. */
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
      RequestMetrics metrics) {
    this.network = new Network(settings, engine, metrics);
    this.engine = engine;
    this.backoffs = backoffs;
    this.clock = clock;
  }

  /** For reading a repository, through the engine's mirrors. Opening it sends no request. */
  public RemoteRepository open(Repository repository, CredentialProvider credentials) {
    Locations locations = locate(repository);
    Location origin = locations.origin();
    Function<Location, RepositoryClient> client =
        mirror ->
            new RepositoryClient(
                endpoint(mirror.repository().host(), mirror),
                pull(mirror, repository, credentials));
    return new RemoteRepository(
        repository,
        locations.mirrorsFor(Location.Serves.TAGS).map(client).toList(),
        locations.mirrorsFor(Location.Serves.DIGESTS).map(client).toList(),
        () ->
            new RepositoryClient(
                endpoint(repository.host(), origin), pull(origin, repository, credentials)));
  }

  /** The source of a copy. {@code timeout} applies to each request. */
  public DirectRepository toRead(
      Repository repository, CredentialProvider credentials, Duration timeout) {
    Location origin = locate(repository).origin();
    return new DirectRepository(
        endpoint(repository.host(), origin), pull(origin, repository, credentials), timeout);
  }

  /**
   * The target of a copy. Its reads also request the push scope, because some registries deny
   * access to a new repository without it.
   */
  public DirectRepository toWrite(
      Repository repository, CredentialProvider credentials, Duration timeout) {
    // If the engine's configuration maps the repository to another name, that is only for pulls.
    Location origin = locate(repository).origin();
    Location writable = origin.repository().equals(repository) ? origin : Location.of(repository);
    return new DirectRepository(
        endpoint(repository.host(), writable), Access.push(repository, credentials), timeout);
  }

  /** For diagnosing the connection to a repository's registry. */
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

  /** The latest quota of each registry that reports one, by registry name. */
  public Map<String, Quota> quotas() {
    Map<String, Quota> quotas = new TreeMap<>();
    endpoints
        .values()
        .forEach(each -> each.quota().ifPresent(quota -> quotas.put(each.name(), quota)));
    return quotas;
  }

  @Override
  public void close() {
    network.client().connectionPool().evictAll();
  }

  private Locations locate(Repository repository) {
    return Locations.of(repository, engine, network.settings());
  }

  /** A mirror or remapped host gets the credentials that are stored under its own name. */
  private Access pull(Location location, Repository repository, CredentialProvider credentials) {
    Repository remote = location.repository();
    if (remote.host().equals(repository.host())) {
      return Access.pull(remote, credentials);
    }
    Keychain keychain = new Keychain(network.settings().environment());
    return Access.pull(
        remote,
        deadline ->
            keychain
                .find(remote, deadline)
                .or(
                    () ->
                        engine.mirrorsGetHubLogin()
                                && !endpoint(remote.host(), location).isCleartext(deadline)
                            ? credentials.find(deadline)
                            : Optional.empty()));
  }

  private Endpoint endpoint(String name, Location location) {
    return endpoints.computeIfAbsent(
        List.of(name, location.address(), location.options()),
        key -> new Endpoint(name, location, network, backoffs, clock));
  }
}
