package io.github.dockerdigest.engine;

import io.github.dockerdigest.auth.ConfigFile;
import io.github.dockerdigest.auth.TlsFiles;
import io.github.dockerdigest.auth.TrustManagers;
import io.github.dockerdigest.auth.UserDirectories;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The engine's address, chosen in the same way as by the {@code docker} command.
 *
 * @param uri a {@code unix://} or {@code tcp://} address
 * @param tls null unless a TCP engine uses TLS
 */
public record EngineAddress(URI uri, @Nullable Tls tls) {
  private static final Path DOCKER_SOCKET = Path.of("/var/run/docker.sock");
  private static final String DEFAULT_CONTEXT = "default";

  /** How the engine's certificate is checked, and the client's certificate. */
  public record Tls(SSLContext context, TrustManagers trusted, boolean verify) {}

  public static EngineAddress find(Environment environment) {
    Optional<String> host = environment.get("DOCKER_HOST");
    if (host.isPresent()) {
      return parse(host.get(), "DOCKER_HOST", () -> tlsFromVariables(environment));
    }
    String context = environment.get("DOCKER_CONTEXT").orElseGet(() -> currentContext(environment));
    return context.isEmpty() || context.equals(DEFAULT_CONTEXT)
        ? socket(firstSocket(environment).toString())
        : ofContext(context, environment);
  }

  /** A cheap test, so that a host without an engine need not load the HTTP client. */
  public boolean isMissingSocket() {
    return isUnixSocket() && Files.notExists(Path.of(uri.getPath()));
  }

  boolean isUnixSocket() {
    return uri.getScheme().equals("unix");
  }

  /** The URL before the path of a request. */
  String httpRoot() {
    return isUnixSocket()
        ? "http://docker"
        : (tls == null ? "http://" : "https://")
            + uri.getRawAuthority()
            + uri.getRawPath().replaceFirst("/+$", "");
  }

  /**
   * If config.json is unreadable, as it often is after {@code sudo docker login}, this only warns,
   * like the {@code docker} command.
   */
  private static String currentContext(Environment environment) {
    try {
      return ConfigFile.read(environment.dockerConfig().resolve("config.json"))
          .text("currentContext");
    } catch (AgentException failure) {
      LoggerFactory.getLogger(EngineAddress.class)
          .warn("using the default engine: {}", failure.getMessage());
      return DEFAULT_CONTEXT;
    }
  }

  private static Path firstSocket(Environment environment) {
    Path runtime = UserDirectories.runtime(environment);
    List<Path> sockets =
        List.of(
            DOCKER_SOCKET,
            runtime.resolve("docker.sock"),
            runtime.resolve("podman/podman.sock"),
            Path.of("/run/podman/podman.sock"));
    return sockets.stream().filter(Files::exists).findFirst().orElse(DOCKER_SOCKET);
  }

  private static EngineAddress ofContext(String name, Environment environment) {
    Path contexts = environment.dockerConfig().resolve("contexts");
    String id = Digest.of(name).hex();
    ConfigFile meta = ConfigFile.read(contexts.resolve("meta/" + id + "/meta.json"));
    String host = meta.text("Endpoints", "docker", "Host");
    String source = "the Docker context " + Text.quoted(name);
    if (host.isEmpty()) {
      throw new AgentException(
          ErrorCode.INVALID_ENGINE_ADDRESS,
          source + " is not in " + contexts + "; `docker context ls` lists the contexts");
    }
    boolean verify = !meta.text("Endpoints", "docker", "SkipTLSVerify").equals("true");
    TlsFiles files = TlsFiles.inEngineDirectory(contexts.resolve("tls/" + id + "/docker"));
    return parse(
        host,
        source,
        () ->
            verify && files.isEmpty()
                ? Optional.empty()
                : Optional.of(context(files, verify, environment)));
  }

  private static Optional<Tls> tlsFromVariables(Environment environment) {
    boolean verify = environment.get("DOCKER_TLS_VERIFY").isPresent();
    if (!verify && environment.get("DOCKER_TLS").isEmpty()) {
      return Optional.empty();
    }
    Path directory =
        environment.get("DOCKER_CERT_PATH").map(Path::of).orElseGet(environment::dockerConfig);
    TlsFiles files = TlsFiles.inEngineDirectory(directory);
    if (verify && files.authorities().isEmpty()) {
      throw new AgentException(
          ErrorCode.INVALID_ENGINE_ADDRESS,
          "DOCKER_TLS_VERIFY is set, but there is no ca.pem in %s; set DOCKER_CERT_PATH to its directory"
              .formatted(directory));
    }
    return Optional.of(context(files, verify, environment));
  }

  private static Tls context(TlsFiles files, boolean verify, Environment environment) {
    TrustManagers trusted =
        verify ? files.insteadOf(TrustManagers.system(environment)) : TrustManagers.unverified();
    return new Tls(files.context(trusted), trusted, verify);
  }

  private static EngineAddress parse(String text, String source, Supplier<Optional<Tls>> tls) {
    String host = text.strip();
    if (host.startsWith("unix://")) {
      String path = host.substring("unix://".length());
      return socket(path.isEmpty() ? DOCKER_SOCKET.toString() : path);
    }
    if (host.startsWith("ssh://")) {
      throw new AgentException(
          ErrorCode.INVALID_ENGINE_ADDRESS,
          source
              + " names an engine over ssh, which the agent cannot use; run the agent on that"
              + " host, or forward its socket with `ssh -L` and set DOCKER_HOST to that");
    }
    Matcher tcp =
        Pattern.compile("(?:tcp://)?([A-Za-z0-9.-]*|\\[[0-9A-Fa-f:]+])(?::([0-9]{1,5}))?(/.*)?")
            .matcher(host);
    if (tcp.matches() && !host.startsWith("/")) {
      Tls context = tls.get().orElse(null);
      String name = tcp.group(1).isEmpty() ? "localhost" : tcp.group(1);
      int port =
          tcp.group(2) != null ? Integer.parseInt(tcp.group(2)) : context == null ? 2375 : 2376;
      try {
        if (port <= 0xffff) {
          return new EngineAddress(
              new URI("tcp", null, name, port, tcp.group(3), null, null), context);
        }
      } catch (URISyntaxException e) {
        // Reported below, like any other invalid address.
      }
    }
    throw new AgentException(
        ErrorCode.INVALID_ENGINE_ADDRESS,
        "%s is %s, which is not an engine's address; write unix:///path/to/socket or tcp://host:port"
            .formatted(source, Text.quoted(host.replaceFirst("//.*@", "//"))));
  }

  private static EngineAddress socket(String path) {
    String encoded = Path.of(path).toUri().getRawPath();
    return new EngineAddress(URI.create("unix://" + encoded), null);
  }
}
