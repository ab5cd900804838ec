package io.github.dockerdigest.registry;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.auth.TlsFiles;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import okhttp3.HttpUrl;

/**
 * A registry's {@code hosts.toml} in certs.d, which Docker's containerd image store reads. See
 * https://github.com/containerd/containerd/blob/main/docs/hosts.md
 */
record HostsToml(Path directory, Repository repository) {
  private static final Pattern API_ROOT = Pattern.compile("(.*?)/v2(?:/(.*?))?/*");

  static Optional<Locations> locate(Repository repository, RegistrySettings settings) {
    String host = repository.host();
    return Stream.of(host.replaceFirst(":([0-9]+)$", "_$1_"), host, "_default")
        .flatMap(name -> settings.certsDirectories(name).stream())
        .filter(Files::isDirectory)
        .findFirst()
        .flatMap(directory -> new HostsToml(directory, repository).read());
  }

  private Optional<Locations> read() {
    return TomlFiles.read(file())
        .map(
            root ->
                new Locations(
                    root.path("host").properties().stream()
                        .filter(
                            host -> can(host.getValue(), "pull") || can(host.getValue(), "resolve"))
                        .flatMap(host -> mirror(host.getKey(), host.getValue()))
                        .toList(),
                    location(Json.text(root.path("server")), root)));
  }

  /** One that cannot be used leaves the others, and the registry. */
  private Stream<Location> mirror(String server, JsonNode table) {
    try {
      return Stream.of(location(server, table));
    } catch (AgentException failure) {
      TomlFiles.warnOnce("skipping a mirror: " + failure.getMessage());
      return Stream.empty();
    }
  }

  private Location location(String server, JsonNode table) {
    Location usual = Location.of(repository);
    Location place = server.isEmpty() ? usual : at(server, table.path("override_path").asBoolean());
    boolean standsIn = !Hosts.of(place.address()).equals(Hosts.of(usual.address()));
    Location.Serves serves =
        !can(table, "resolve")
            ? Location.Serves.DIGESTS
            : can(table, "pull") ? Location.Serves.ALL : Location.Serves.TAGS;
    return place.with(
        serves,
        new HostOptions(
            table.path("skip_verify").asBoolean() ? Trust.UNVERIFIED : Trust.VERIFIED,
            tlsFiles(table),
            headers(table),
            standsIn ? repository.host() : null));
  }

  /** With {@code override_path}, what follows {@code /v2} goes before the repository's name. */
  private Location at(String server, boolean overridePath) {
    HttpUrl url = HttpUrl.parse(server.contains("://") ? server : "https://" + server);
    if (url == null) {
      throw invalid("a server that is not a URL");
    }
    String path = url.encodedPath().replaceFirst("/+$", "");
    Matcher parts = API_ROOT.matcher(overridePath || path.endsWith("/v2") ? path : path + "/v2");
    if (!parts.matches()) {
      throw invalid("override_path for " + Hosts.of(url) + " with no /v2 in its URL");
    }
    String prefix = requireNonNullElse(parts.group(2), "");
    String host = url.host().equals(Hosts.HUB_API) ? Repository.DOCKER_HUB : Hosts.of(url);
    return new Location(
        url.newBuilder().encodedPath(parts.group(1) + "/").build(),
        new Repository(
            host, prefix.isEmpty() ? repository.path() : prefix + "/" + repository.path()),
        Location.Serves.ALL,
        HostOptions.NONE);
  }

  /** A client is one file with both halves, or a pair of files. */
  private TlsFiles tlsFiles(JsonNode table) {
    return new TlsFiles(
        paths(table.path("ca")),
        oneOrMany(table.path("client")).stream()
            .map(this::paths)
            .filter(files -> !files.isEmpty())
            .map(files -> new TlsFiles.ClientPair(files.get(0), files.get(files.size() - 1)))
            .toList());
  }

  private Map<String, String> headers(JsonNode table) {
    Map<String, String> headers = new TreeMap<>();
    for (Map.Entry<String, JsonNode> header : table.path("header").properties()) {
      String value =
          oneOrMany(header.getValue()).stream().map(Json::text).collect(Collectors.joining(", "));
      if (!header.getKey().matches("[!-~]+") || !value.matches("[ -~]*")) {
        throw invalid("a header that is not printable ASCII");
      }
      headers.put(header.getKey(), value);
    }
    return headers;
  }

  private List<Path> paths(JsonNode names) {
    return oneOrMany(names).stream()
        .map(Json::text)
        .filter(name -> !name.isEmpty())
        .map(directory::resolve)
        .toList();
  }

  private static List<JsonNode> oneOrMany(JsonNode value) {
    return value.isTextual() ? List.of(value) : Json.elements(value);
  }

  private static boolean can(JsonNode table, String capability) {
    List<String> listed = Json.strings(table.path("capabilities"));
    return listed.isEmpty() || listed.stream().anyMatch(capability::equalsIgnoreCase);
  }

  private Path file() {
    return directory.resolve("hosts.toml");
  }

  private AgentException invalid(String what) {
    return new AgentException(ErrorKind.CONFIG, file() + " has " + what + "; correct it");
  }
}
