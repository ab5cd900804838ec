package io.github.dockerdigest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.image.Digest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs the common commands once, so that the JVM can list the classes and lambdas that they load.
 * The launcher builds its class-data archive from that list at installation. The commands connect
 * only to a stub engine and registry in this process, and write only to the given directory.
 *
 * <p>See https://docs.oracle.com/en/java/javase/17/vm/class-data-sharing.html
 */
public final class TrainingRun {
  private static final String CONFIG =
      """
      {"os": "linux", "architecture": "amd64", "created": "2020-01-01T00:00:00Z", "rootfs": {"diff_ids": []}}\
      """;
  private static final String MANIFEST =
      """
      {"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json",
       "layers": [], "config": {"mediaType": "application/vnd.oci.image.config.v1+json",
       "digest": "%s", "size": %d}}\
      """
          .formatted(Digest.of(CONFIG), CONFIG.length());
  private static final String API_REQUESTS =
      """
      {"op": "hello", "protocol": 1}
      {"op": "prefetch", "resources": [{"image": "%1$s", "containers": ["*"]}]}
      {"op": "plan", "resource": {"image": "%1$s", "containers": ["*"]}}
      {"op": "facts", "deadline_seconds": 8}
      """;

  /** The stub has no certificate, so the JDK's TLS classes are loaded by package. */
  private static final List<String> TLS_PACKAGES =
      List.of(
          "javax/net/ssl",
          "com/sun/crypto/provider",
          "sun/security/ssl",
          "sun/security/x509",
          "sun/security/rsa",
          "sun/security/util",
          "sun/security/validator",
          "sun/security/provider");

  private TrainingRun() {}

  public static void main(String[] args) throws IOException, ClassNotFoundException {
    runCommands(Path.of(args[0]), System.err);
    Path javaBase = Path.of(URI.create("jrt:/java.base"));
    for (String name : TLS_PACKAGES) {
      try (Stream<Path> files = Files.walk(javaBase.resolve(name))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          String relative = javaBase.relativize(file).toString();
          Class.forName(relative.replace(".class", "").replace('/', '.'), false, null);
        }
      }
    }
    System.exit(0);
  }

  /** Returns the commands' exit statuses. */
  static List<Integer> runCommands(Path directory, PrintStream output) throws IOException {
    HttpServer stub =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    String address = "127.0.0.1:" + stub.getAddress().getPort();
    String image = address + "/app:1";
    Path settings =
        Files.writeString(
            directory.resolve("config.yaml"),
            "{state-dir: '%1$s/state', certs-dir: '%1$s/certs', socket: '%1$s/socket'}"
                .formatted(directory));
    Path compose =
        Files.writeString(
            directory.resolve("compose.yaml"), "services: {app: {image: '%s'}}".formatted(image));
    Invocation invocation =
        new Invocation(
            new Environment(
                Map.of(
                    "HOME",
                    directory.toString(),
                    "PATH",
                    directory.toString(),
                    "DOCKER_HOST",
                    "tcp://" + address)),
            Clock.systemUTC(),
            new ByteArrayInputStream(API_REQUESTS.formatted(image).getBytes(UTF_8)),
            output,
            output,
            false);
    stub.createContext("/", exchange -> respond(exchange, address));
    stub.start();
    try {
      return Stream.of(
              Stream.of("resolve", "--track=major", image),
              Stream.of("check"),
              Stream.of("check", "--json"),
              Stream.of("sync", "--restart", "--dry-run", "--json"),
              Stream.of("pin", "--add", compose.toString()),
              Stream.of("copy", image, address + "/app:2"),
              Stream.of("api"))
          .map(command -> Stream.concat(command, Stream.of("--config=" + settings)).toList())
          .map(command -> Main.run(command, invocation))
          .toList();
    } finally {
      stub.stop(0);
    }
  }

  /** Describes a host with one container, whose image is up to date. */
  private static void respond(HttpExchange exchange, String address) throws IOException {
    Map<String, String> routes =
        Map.of(
            "/v2/app/manifests/(\\d|sha256:.*)",
            MANIFEST,
            "/v2/app/blobs/.*",
            CONFIG,
            "/v2/app/tags/list",
            "{\"tags\": [\"1\", \"2\", \"3\", \"3-slim\"]}",
            "/token",
            "{\"token\": \"stub\"}",
            ".*/(_ping|info)",
            """
            {"OSType": "linux", "Architecture": "x86_64"}\
            """,
            ".*/containers/json",
            """
            [{"Id": "1", "Names": ["/app"], "Image": "%s/app:1", "ImageID": "%s", "State": "running"}]\
            """
                .formatted(address, Digest.of(CONFIG)),
            ".*/images/.+/json",
            """
            {"Id": "%2$s", "Os": "linux", "Architecture": "amd64", "RepoTags": ["%1$s/app:1"],
             "RepoDigests": ["%1$s/app@%3$s"]}\
            """
                .formatted(address, Digest.of(CONFIG), Digest.of(MANIFEST)));
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      if (path.startsWith("/v2/") && !exchange.getRequestHeaders().containsKey("Authorization")) {
        exchange
            .getResponseHeaders()
            .set("WWW-Authenticate", "Bearer realm=\"http://%s/token\"".formatted(address));
        exchange.sendResponseHeaders(401, -1);
        return;
      }
      String body =
          routes.keySet().stream().filter(path::matches).findAny().map(routes::get).orElse("");
      boolean hasBody = !body.isEmpty() && !exchange.getRequestMethod().equals("HEAD");
      exchange.getResponseHeaders().set("Api-Version", "1.41");
      exchange.getResponseHeaders().set("Docker-Content-Digest", Digest.of(body).toString());
      exchange.sendResponseHeaders(body.isEmpty() ? 404 : 200, hasBody ? body.length() : -1);
      if (hasBody) {
        exchange.getResponseBody().write(body.getBytes(UTF_8));
      }
    }
  }
}
