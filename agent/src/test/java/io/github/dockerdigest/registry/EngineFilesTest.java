package io.github.dockerdigest.registry;

import static io.github.dockerdigest.registry.ScriptedRegistry.redirect;
import static io.github.dockerdigest.registry.ScriptedRegistry.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.lab.Lab;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where {@code hosts.toml} and {@code registries.conf} send each kind of request. */
class EngineFilesTest extends RegistryFixture {
  private static final String APP = "registry.example:5000/team/app";

  @BeforeEach
  void serveEveryName() {
    serve("registry.example", "a.example", "b.example", "sub.wild.example");
  }

  @Test
  void hostsTomlGivesMirrorsInOrderEachWithItsCapabilitiesAndPath() {
    hostsToml(
        "registry.example_5000_",
        """
        [host."https://b.example/v2/cache"]
          capabilities = ["pull"]
          override_path = true
        [host."https://not a URL"]
        [host."a.example/base"]
        [host."https://push.example"]
          capabilities = ["push"]
        """);
    registry.on("\\w+ [ab].example/.*", request -> status(410));

    assertThat(serversAsked(() -> head(APP)))
        .containsExactly("a.example/base/v2/team/app", "registry.example/v2/team/app");
    assertThat(serversAsked(() -> open(APP).manifest(ScriptedRegistry.DIGEST, deadline())))
        .containsExactly(
            "b.example/v2/cache/team/app",
            "a.example/base/v2/team/app",
            "registry.example/v2/team/app");
    assertThat(registry.requests())
        .map(request -> request.getUrl().query())
        .containsExactly("ns=registry.example:5000", "ns=registry.example:5000", null);

    engine = engine.withMirrors(List.of());
    restart();
    assertThat(serversAsked(() -> head(APP))).containsExactly("registry.example/v2/team/app");
  }

  @Test
  void skipVerifyAcceptsAnyCertificateButNoPlainHttp() {
    hostsToml("_default", "skip_verify = true");
    assertResolves("uncertified.example/app");

    credentials = LOGIN;
    registry.demand("Bearer token", "Bearer realm=\"http://192.0.2.1/token\"");
    assertFails("uncertified.example/app", ErrorKind.TLS).contains("plain HTTP");

    List<String> heads = new CopyOnWriteArrayList<>();
    RawServer plain =
        closeLater(
            new RawServer(
                client -> {
                  heads.add(RawServer.head(client));
                  RawServer.write(client, "HTTP/1.1 200 OK\r\n\r\n");
                  if (client.getInputStream().read(new byte[1 << 14]) > 0) {
                    RawServer.write(client, "HTTP/1.1 400 Bad Request\r\n\r\n");
                  }
                }));
    variables.put("HTTPS_PROXY", plain.host());
    variables.put("HTTP_PROXY", plain.host());
    restart();
    assertFails(APP, ErrorKind.TLS);
    assertThat(heads).isNotEmpty().allMatch(head -> head.startsWith("CONNECT "));
  }

  @Test
  void aReplacementServerGetsItsCaAndHeadersButNotTheRegistrysLogin() {
    TestAuthority own = new TestAuthority();
    registry
        .withTls(own, own.issue("a.example", "b.example").build())
        .on("\\w+ a.example/.*", request -> redirect("https://b.example/storage"))
        .on(
            "\\w+ a.example/v2/private/.*",
            request -> status(401).addHeader("WWW-Authenticate", "Basic"));
    credentials = LOGIN;
    Lab.write(home.resolve("certs.d/_default/own.pem"), own.pem());
    hostsToml(
        "_default",
        """
        server = "https://a.example"
        ca = "own.pem"
        [header]
          x-key = ["one", "two"]
        """);

    assertThat(head(APP).endpoint()).as("no mirror").isEqualTo("registry.example:5000");
    assertThat(registry.requests())
        .map(request -> request.getHeaders().get("x-key"))
        .containsExactly("one, two", null);
    assertFails("registry.example/private/app", ErrorKind.UNAUTHORIZED)
        .contains("docker login a.example");
  }

  @Test
  void aBrokenHostsTomlIsIgnoredAndABadHeaderIsNotQuoted() {
    hostsToml("registry.example:5000", "[host.");
    assertThat(serversAsked(() -> head(APP))).containsExactly("registry.example/v2/team/app");

    hostsToml("registry.example:5000", "[header]\nx-key = \"" + SECRET + "é\"");
    assertFails(APP, ErrorKind.CONFIG).contains("hosts.toml has a header");
  }

  @ParameterizedTest
  @CsvSource({
    "registry.example/app, a.example/v2/all/app",
    "registry.example/team/app, b.example/v2/moved/app",
    "registry.example/teams/app, a.example/v2/all/teams/app",
    "registry.example:5000/app, registry.example/v2/app",
    "sub.wild.example/app, b.example/v2/wild/app",
    "a.example/app, a.example/v2/app"
  })
  void registriesConfChoosesTheLongestPrefixAndTheLaterFile(String image, String asked) {
    use(EngineRegistryConfig.Kind.PODMAN);
    Lab.write(
        home.resolve(".config/containers/registries.conf"),
        """
        [[registry]]
        prefix = "registry.example/team"
        location = "overridden.example"
        [[registry]]
        location = "registry.example"
        mirror = [{location = "a.example/all"}]
        [[registry]]
        prefix = "*.wild.example"
        mirror = [{location = "b.example/wild"}]
        [[registry]]
        location = "a.example"
        mirror = [{location = "b.example", pull-from-mirror = "digest-only"}]
        """);
    Lab.write(
        home.resolve(".config/containers/registries.conf.d/10.conf"),
        "[[registry]]\nprefix = 'registry.example/team'\nlocation = 'b.example/moved'\n");

    assertThat(serversAsked(() -> head(image))).containsExactly(asked);
  }

  private void hostsToml(String directory, String content) {
    use(EngineRegistryConfig.Kind.CONTAINERD);
    Lab.write(home.resolve("certs.d").resolve(directory).resolve("hosts.toml"), content);
  }

  private void use(EngineRegistryConfig.Kind kind) {
    engine = new EngineRegistryConfig(List.of(), List.of(), List.of(), Map.of(), kind, false);
  }

  private List<String> serversAsked(Runnable action) {
    registry.requests().clear();
    action.run();
    return registry.lines().stream()
        .map(line -> line.replaceAll("^\\w+ |/manifests/.*", ""))
        .toList();
  }
}
