package io.github.dockerdigest.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabEngine;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.registry.RemoteAddress;
import io.github.dockerdigest.registry.Tinyproxy;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;

/** The ways to connect to an engine, and the registry settings that are read from it. */
class EngineSetUpsIT extends LabTest {
  @OnBothStores
  void theMirrorAndInsecureRegistriesOfATlsEngineAreUsed() {
    app.push(app.image("1"));
    String insecure = closeLater(RemoteAddress.reach(app.front().host())).host();
    LabRegistry mirror =
        closeLater(
            LabRegistry.start(Map.of("REGISTRY_PROXY_REMOTEURL", "http://" + app.front().host())));
    TestAuthority authority = new TestAuthority();
    Path files = authority.writeTo(Lab.directory("tls"), "127.0.0.1");
    String address = "tcp://127.0.0.1:" + Lab.freePort();
    LabEngine remote =
        closeLater(
            new LabEngine(
                engine.store(),
                "--host=" + address,
                "--tlsverify",
                "--tlscacert=" + files.resolve("ca.pem"),
                "--tlscert=" + files.resolve("cert.pem"),
                "--tlskey=" + files.resolve("key.pem"),
                "--registry-mirror=http://" + mirror.host(),
                "--insecure-registry=" + insecure));
    String onHub = app.path();
    agent.env("DOCKER_HOST", address).env("DOCKER_TLS_VERIFY", "1");

    agent.env("DOCKER_CERT_PATH", new TestAuthority().writeTo(Lab.directory("wrong")).toString());
    assertThat(agent.run("check", onHub).exits(1).output()).contains("DOCKER_CERT_PATH");

    agent.env("DOCKER_CERT_PATH", authority.writeTo(Lab.directory("client")).toString());
    agent.run("sync", onHub, insecure + "/" + app.path()).succeeds();
    assertThat(remote.versionOf(onHub)).isEqualTo("1");
    assertThat(remote.versionOf(insecure + "/" + app.path())).isEqualTo("1");

    app.push(app.image("2"));
    createContext(
        "host=%s,ca=%s/ca.pem,cert=%2$s/cert.pem,key=%2$s/key.pem".formatted(address, files));
    agent
        .unset("DOCKER_HOST")
        .unset("DOCKER_TLS_VERIFY")
        .unset("DOCKER_CERT_PATH")
        .run("sync", onHub)
        .succeeds();
    assertThat(remote.versionOf(onHub)).isEqualTo("2");
  }

  @Test
  void theEnginesProxyAndItsLoginAreUsedIfTheAgentHasNone() {
    app.push(app.image("1"));
    String host = closeLater(RemoteAddress.reach(app.front().host())).host();
    Tinyproxy proxy = closeLater(new Tinyproxy("BasicAuth ci planted-secret"));
    String address = "http://ci:planted-secret@" + proxy.host();
    LabEngine proxied =
        closeLater(
            new LabEngine(
                ImageStore.CONTAINERD,
                Map.of("http_proxy", address),
                "--https-proxy",
                address,
                "--insecure-registry=" + host));
    // The lab's name for the file is not Docker's.
    Path socket = Path.of(URI.create(proxied.host()).getPath());
    Unchecked.run(
        () -> Files.copy(socket.resolveSibling("pid"), socket.resolveSibling("docker.pid")));

    Ran ran =
        agent
            .env("DOCKER_HOST", proxied.host())
            .start("check", host + "/" + app.path(), "--debug")
            .finish();

    assertThat(ran.succeeds().output()).contains("HEAD http://").doesNotContain("planted-secret");
    assertThat(proxy.log()).contains("HEAD http://" + host);
  }

  @Test
  void aRootlessEnginesSocketIsFoundWithoutAnySetting() throws IOException {
    app.push(app.image("1"));
    Path runtime = Lab.directory("runtime");
    Files.createSymbolicLink(
        runtime.resolve("docker.sock"), Path.of(URI.create(engine.host()).getPath()));

    agent
        .unset("DOCKER_HOST")
        .env("XDG_RUNTIME_DIR", runtime.toString())
        .run("sync", app.latest())
        .succeeds();

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }

  @OnBothStores
  @EnabledOnOs(architectures = "amd64")
  void anImageForHigherAmd64LevelsOnlyIsPulledAndFollowed() {
    // Every machine that runs the lab has v2, and none has v9.
    Function<String, TestIndex> release =
        version ->
            TestIndex.of(
                app.image("too high").on("linux/amd64/v9"),
                app.image(version).on("linux/amd64/v2"));
    app.push(release.apply("1"));
    assertThat(agent.run("doctor", app.latest()).succeeds().stdout()).contains("can be pulled");

    agent.run("sync", app.latest(), "--detailed-exitcodes").exits(2);
    agent.run("sync", app.latest(), "--detailed-exitcodes").exits(0);
    app.push(release.apply("2"));
    agent.run("sync", app.latest(), "--detailed-exitcodes").exits(2);

    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
    agent.run("sync", app.latest(), "--detailed-exitcodes").exits(0);
  }

  @Test
  void aRegistryThatOnlyAMirrorInHostsTomlReachesIsFollowed() {
    use(ImageStore.CONTAINERD);
    String unreachable = "127.0.0.1:" + Lab.freePort();
    String image = unreachable + "/" + app.path().replaceFirst("^team/", "");
    Lab.write(
        Path.of("/etc/docker/certs.d", unreachable, "hosts.toml"),
        "[host.'http://%s/v2/team']\noverride_path = true\n".formatted(app.front().host()));
    app.push(app.image("1"));
    engine.docker("pull", image);
    app.push(app.image("2"));

    agent.run("sync", image, "--detailed-exitcodes").exits(2);

    assertThat(engine.versionOf(image)).isEqualTo("2");
    assertThat(agent.run("doctor", image).succeeds().stdout()).contains(app.front().host());
  }

  private void createContext(String endpoint) {
    String config = agent.home().resolve("docker").toString();
    Child.run("docker", "--config", config, "context", "create", "remote", "--docker", endpoint)
        .succeeds();
    Child.run("docker", "--config", config, "context", "use", "remote").succeeds();
  }
}
