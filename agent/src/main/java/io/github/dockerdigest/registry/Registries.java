package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.auth.Keychain;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.image.Repository;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import okhttp3.HttpUrl;
import okhttp3.Request;

/** All registries, with the connections, challenges and tokens that their images share. */
public final class Registries implements AutoCloseable {
  private final Network network;
  private final List<URI> mirrors;
  private final BackoffStore backoffs;
  private final Clock clock;
  private final Map<String, Endpoint> endpoints = new ConcurrentHashMap<>();

  public Registries(
      RegistrySettings settings,
      EngineRegistryConfig engine,
      BackoffStore backoffs,
      Clock clock,
      Traffic traffic) {
    this.network = new Network(settings, engine, traffic);
    this.mirrors = engine.mirrors();
    this.backoffs = backoffs;
    this.clock = clock;
  }

  /** Sends nothing. {@code credentials} is asked only once the registry has wanted a login. */
  public RemoteRepository open(
      Repository repository, Function<Deadline, Optional<Credentials>> credentials) {
    return new RemoteRepository(
        repository,
        mirrorsOf(repository),
        () -> new Source(registryOf(repository), Access.pull(repository, credentials)));
  }

  /** The source of a copy. {@code patience} is for each request. */
  public DirectRepository toRead(
      Repository repository,
      Function<Deadline, Optional<Credentials>> credentials,
      Duration patience) {
    return new DirectRepository(
        registryOf(repository), Access.pull(repository, credentials), patience);
  }

  /** The target of a copy. Even its reads ask to push: only then may a new repository answer. */
  public DirectRepository toWrite(
      Repository repository,
      Function<Deadline, Optional<Credentials>> credentials,
      Duration patience) {
    return new DirectRepository(
        registryOf(repository), Access.push(repository, credentials), patience);
  }

  /** For finding out where the way to a repository's registry is blocked. */
  public Route route(Repository repository) {
    return new Route(registryOf(repository), network);
  }

  public List<Route> mirrorRoutes(Repository repository) {
    return mirrorsOf(repository).stream()
        .map(mirror -> new Route(mirror.endpoint(), network))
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

  /** Loads what a first request needs. The call is only made up, and never sent. */
  public static void preload() {
    Network.newClient().newCall(new Request.Builder().url("http://localhost/").build());
  }

  @Override
  public void close() {
    network.close();
  }

  private Endpoint registryOf(Repository repository) {
    String host = repository.host();
    HttpUrl address = HttpUrl.parse("https://" + (repository.onDockerHub() ? Hosts.HUB_API : host));
    if (address == null) {
      throw new Failure(
          ErrorKind.INVALID_REFERENCE, host + " is not a valid address; a port is from 1 to 65535");
    }
    return endpoint(host, address);
  }

  /** A mirror gets the login that is stored under its own name, and never Docker Hub's. */
  private List<Source> mirrorsOf(Repository repository) {
    if (!repository.onDockerHub()) {
      return List.of();
    }
    Keychain keychain = new Keychain(network.settings().environment());
    List<Source> sources = new ArrayList<>();
    for (URI mirror : mirrors) {
      HttpUrl address = HttpUrl.parse(mirror.toString());
      if (address != null) {
        Repository there = new Repository(Hosts.of(address), repository.path());
        sources.add(
            new Source(
                endpoint(there.host(), address),
                Access.pull(there, deadline -> keychain.find(there, deadline))));
      }
    }
    return sources;
  }

  private Endpoint endpoint(String name, HttpUrl address) {
    return endpoints.computeIfAbsent(
        name + " " + address, key -> new Endpoint(name, address, network, backoffs, clock));
  }
}
