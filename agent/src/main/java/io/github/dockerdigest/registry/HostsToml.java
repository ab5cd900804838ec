package io.github.dockerdigest.registry;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.auth.TlsFiles;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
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
                            host ->
                                hasCapability(host.getValue(), "pull")
                                    || hasCapability(host.getValue(), "resolve"))
                        .flatMap(host -> mirror(host.getKey(), host.getValue()))
                        .toList(),
                    location(Json.text(root.path("server")), root)));
  }

  /** An invalid mirror is skipped, so that the other mirrors and the registry still work. */
  private Stream<Location> mirror(String server, JsonNode table) {
    try {
      return Stream.of(location(server, table));
    } catch (AgentException failure) {
      TomlFiles.warnOnce("skipping a mirror: " + failure.getMessage());
      return Stream.empty();
    }
  }

  private Location location(String server, JsonNode table) {
    Location byName = Location.of(repository);
    Location location =
        server.isEmpty() ? byName : at(server, table.path("override_path").asBoolean());
    boolean isMirror = !Hosts.of(location.address()).equals(Hosts.of(byName.address()));
    Location.Serves serves =
        !hasCapability(table, "resolve")
            ? Location.Serves.DIGESTS
            : hasCapability(table, "pull") ? Location.Serves.ALL : Location.Serves.TAGS;
    return location.with(
        serves,
        new HostOptions(
            table.path("skip_verify").asBoolean() ? Trust.UNVERIFIED : Trust.VERIFIED,
            tlsFiles(table),
            headers(table),
            isMirror ? repository.host() : null));
  }

  /**
   * With {@code override_path}, the path after {@code /v2} becomes a prefix of the repository name.
   */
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
            host, prefix.isEmpty() ? repository.path() : prefix + "/" + repository.path()));
  }

  /** A {@code client} entry is one file with both certificate and key, or a pair of files. */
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

  private static boolean hasCapability(JsonNode table, String capability) {
    List<String> listed = Json.strings(table.path("capabilities"));
    return listed.isEmpty() || listed.stream().anyMatch(capability::equalsIgnoreCase);
  }

  private Path file() {
    return directory.resolve("hosts.toml");
  }

  private AgentException invalid(String what) {
    return new AgentException(
        ErrorCode.INVALID_DOCKER_CONFIG, file() + " has " + what + "; correct it");
  }
}
