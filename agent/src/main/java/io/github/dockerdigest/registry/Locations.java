package io.github.dockerdigest.registry;

import io.github.dockerdigest.image.Repository;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import okhttp3.HttpUrl;

/**
 * The servers that the engine pulls a repository from.
 *
 * @param mirrors tried first, in order
 * @param origin used if every mirror fails
 */
record Locations(List<Location> mirrors, Location origin) {
  static Locations of(
      Repository repository, EngineRegistryConfig engine, RegistrySettings settings) {
    Optional<Locations> configured =
        switch (engine.kind()) {
          case CONTAINERD -> HostsToml.locate(repository, settings);
          case PODMAN -> RegistriesConf.locate(repository, settings.environment());
          case CLASSIC, UNKNOWN -> Optional.empty();
        };
    Locations inFiles =
        configured.orElseGet(() -> new Locations(List.of(), Location.of(repository)));
    boolean replaced =
        engine.mirrorsChosen() && (repository.onDockerHub() || engine.mirrors().isEmpty());
    // As in Docker, mirrors in hosts.toml replace registry-mirrors.
    return replaced || inFiles.mirrors().isEmpty()
        ? new Locations(hubMirrors(repository, engine), inFiles.origin())
        : inFiles;
  }

  Stream<Location> mirrorsFor(Location.Serves lookup) {
    return mirrors.stream()
        .filter(each -> each.serves() == lookup || each.serves() == Location.Serves.ALL);
  }

  private static List<Location> hubMirrors(Repository repository, EngineRegistryConfig engine) {
    if (!repository.onDockerHub()) {
      return List.of();
    }
    return engine.mirrors().stream()
        .flatMap(mirror -> Stream.ofNullable(HttpUrl.parse(mirror.toString())))
        .map(address -> new Location(address, new Repository(Hosts.of(address), repository.path())))
        .toList();
  }
}
