package io.github.dockerdigest.registry;

import static io.github.dockerdigest.registry.ScriptedRegistry.authorization;
import static io.github.dockerdigest.registry.ScriptedRegistry.line;
import static io.github.dockerdigest.registry.ScriptedRegistry.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.lab.Lab;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MirrorsTest extends RegistryFixture {
  @BeforeEach
  void advertiseAMirror() {
    serve("mirror.example", "registry-1.docker.io", "other.example");
    engine =
        new EngineRegistryConfig(
            List.of(),
            List.of(),
            List.of(URI.create("https://mirror.example/hub/")),
            Map.of(),
            EngineRegistryConfig.Kind.UNKNOWN,
            false);
  }

  @Test
  void aMirrorAnswersForDockerHubAlone() {
    assertThat(head("nginx").endpoint()).isEqualTo("mirror.example");
    assertThat(head("other.example/app").endpoint()).isEqualTo("other.example");

    assertThat(registry.lines())
        .containsExactly(
            "HEAD mirror.example/hub/v2/library/nginx/manifests/latest",
            "HEAD other.example/v2/app/manifests/latest");
  }

  @Test
  void aConfirmationBypassesTheMirrorOnANewConnectionEachTime() {
    open("nginx").headAtOrigin("latest", deadline());
    int connections = registry.tunnels().size();

    open("nginx").headAtOrigin("latest", deadline());
    open("nginx").headAtOrigin("latest", deadline());

    assertThat(registry.tunnels()).hasSize(connections + 2);
    assertThat(registry.lines()).last().asString().startsWith("HEAD registry-1.docker.io/");
  }

  @Test
  void dockerHubIsAskedForWhatTheMirrorLacks() {
    registry.on("\\w+ mirror.*", request -> status(404));

    assertThat(head("nginx").endpoint()).isEqualTo("docker.io");
    assertThat(open("nginx").hasBlob(BLOB, deadline())).isTrue();
  }

  @Test
  void aStalledMirrorLeavesTimeForDockerHub() {
    RawServer silent = closeLater(new RawServer(client -> Thread.sleep(60_000)));
    engine =
        new EngineRegistryConfig(
            List.of(),
            List.of(),
            List.of(URI.create("http://" + silent.host())),
            Map.of(),
            EngineRegistryConfig.Kind.UNKNOWN,
            false);
    assertResolves("registry-1.docker.io/library/nginx");
    timeout = Duration.ofSeconds(3);

    assertThat(head("nginx").endpoint()).isEqualTo("docker.io");
  }

  @Test
  void theClassicStoresOwnMirrorGetsDockerHubsLoginAsItDoesInAPull() {
    credentials = LOGIN;
    registry.demand(BASIC, "Basic");
    engine =
        new EngineRegistryConfig(
            List.of(),
            List.of(),
            List.of(URI.create("https://mirror.example")),
            Map.of(),
            EngineRegistryConfig.Kind.CLASSIC,
            false);
    assertThat(head("nginx").endpoint()).isEqualTo("mirror.example");

    engine = engine.withMirrors(engine.mirrors());
    restart();
    assertThat(head("nginx").endpoint()).isEqualTo("docker.io");
  }

  @Test
  void dockerHubsLoginGoesToAPlainHttpMirrorOnlyOnLoopback() {
    credentials = LOGIN;
    ScriptedRegistry mirror = closeLater(new ScriptedRegistry()).demand(BASIC, "Basic");
    RawServer proxy = closeLater(new RawServer(client -> RawServer.relay(client, mirror.host())));
    variables.put("HTTP_PROXY", proxy.host());

    useClassicMirror("http://mirror.example");
    assertThat(head("nginx").endpoint()).isEqualTo("docker.io");
    assertThat(mirror.requests()).map(ScriptedRegistry::authorization).containsOnly("");

    useClassicMirror("http://" + mirror.host());
    assertThat(head("nginx").endpoint()).isEqualTo(mirror.host());
  }

  @Test
  void dockerHubsTokenServiceIsVerifiedEvenIfAnInsecureMirrorNamesIt() {
    credentials = LOGIN;
    ScriptedRegistry mirror =
        closeLater(new ScriptedRegistry())
            .demand("Bearer token", "Bearer realm=\"https://auth.docker.io/token\"");
    insecure.add(mirror.host());
    useClassicMirror("http://" + mirror.host());

    assertThat(head("nginx").endpoint()).isEqualTo("docker.io");

    assertThat(registry.tunnels()).anyMatch(head -> head.contains("auth.docker.io"));
    assertThat(registry.count(".* auth.docker.io/.*")).as("its certificate is wrong").isZero();
  }

  private void useClassicMirror(String address) {
    engine =
        new EngineRegistryConfig(
            List.of(),
            List.of(),
            List.of(URI.create(address)),
            Map.of(),
            EngineRegistryConfig.Kind.CLASSIC,
            false);
    restart();
  }

  @Test
  void aMirrorGetsItsOwnLoginAndNeverDockerHubs() {
    credentials = LOGIN;
    Credentials own = Credentials.basic("mirror", "own");
    registry.on(
        ".*",
        request ->
            authorization(request).equals("Basic " + own.encoded())
                ? null
                : status(401).addHeader("WWW-Authenticate", "Basic"));

    assertFails("nginx", ErrorKind.UNAUTHORIZED)
        .contains("the mirror mirror.example failed too: unauthorized");
    assertThat(registry.requests())
        .filteredOn(request -> line(request).contains("mirror"))
        .map(ScriptedRegistry::authorization)
        .containsOnly("");

    Lab.write(
        home.resolve(".docker/config.json"),
        Lab.json("{'auths':{'mirror.example':{'auth':'%s'}}}", own.encoded()).toString());
    assertThat(head("nginx").endpoint()).isEqualTo("mirror.example");
  }
}
