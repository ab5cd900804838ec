package io.github.dockerdigest.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.image.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One {@code [[registry]]} table of Podman's configuration, which gives the repositories under
 * {@code prefix} mirrors or another location. See containers-registries.conf(5).
 */
record RegistriesConf(String prefix, JsonNode table) {
  private static final Path SYSTEM = Path.of("/etc/containers");

  /**
   * The table with the longest prefix applies. If two are equally long, the one from the later file
   * does.
   */
  static Optional<Locations> locate(Repository repository, Environment environment) {
    return files(environment).stream()
        .flatMap(file -> TomlFiles.read(file).stream())
        .flatMap(root -> Json.elements(root.path("registry")).stream())
        .map(RegistriesConf::of)
        .filter(entry -> entry.remainder(repository).isPresent())
        .reduce((one, later) -> later.prefix.length() >= one.prefix.length() ? later : one)
        .map(entry -> entry.locations(repository));
  }

  private static RegistriesConf of(JsonNode table) {
    String prefix = field(table, "prefix");
    return new RegistriesConf(prefix.isEmpty() ? field(table, "location") : prefix, table);
  }

  /** The part of the repository's name after the prefix. Empty if the prefix does not match. */
  private Optional<String> remainder(Repository repository) {
    if (prefix.startsWith("*.")) {
      return Optional.of("/" + repository.path())
          .filter(rest -> repository.host().endsWith(prefix.substring(1)));
    }
    String name = repository.toString();
    return (name + "/").startsWith(prefix + "/")
        ? Optional.of(name.substring(prefix.length()))
        : Optional.empty();
  }

  private Locations locations(Repository repository) {
    return new Locations(
        Json.elements(table.path("mirror")).stream()
            .map(mirror -> location(mirror, repository, serves(mirror)))
            .toList(),
        location(table, repository, Location.Serves.ALL));
  }

  private Location location(JsonNode server, Repository repository, Location.Serves serves) {
    String location = field(server, "location");
    String[] name = (location + remainder(repository).orElseThrow()).split("/", 2);
    Repository remapped =
        location.isEmpty() || name.length < 2 ? repository : new Repository(name[0], name[1]);
    return Location.of(remapped)
        .with(serves, HostOptions.insecure(server.path("insecure").asBoolean()));
  }

  /**
   * A pull by tag also fetches blobs from the mirror, so a tag-only mirror is used for digests too.
   */
  private Location.Serves serves(JsonNode mirror) {
    return table.path("mirror-by-digest-only").asBoolean()
            || field(mirror, "pull-from-mirror").equals("digest-only")
        ? Location.Serves.DIGESTS
        : Location.Serves.ALL;
  }

  private static String field(JsonNode table, String name) {
    return Json.text(table.path(name)).replaceFirst("/+$", "");
  }

  private static List<Path> files(Environment environment) {
    Path user = environment.home().resolve(".config/containers");
    Optional<Path> chosen = environment.get("CONTAINERS_REGISTRIES_CONF").map(Path::of);
    boolean userOnly = chosen.isEmpty() && Files.exists(user.resolve("registries.conf"));
    Path main = chosen.orElse((userOnly ? user : SYSTEM).resolve("registries.conf"));
    Stream<Path> dropIns =
        (userOnly ? Stream.of(user) : Stream.of(SYSTEM, user))
            .flatMap(directory -> SmallFiles.list(directory.resolve("registries.conf.d")).stream())
            .filter(file -> file.toString().endsWith(".conf"));
    return Stream.concat(Stream.of(main), dropIns).toList();
  }
}
