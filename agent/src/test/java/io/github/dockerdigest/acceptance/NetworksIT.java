package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What the user configured on a network is kept, and what the engine generated is not. */
@Order(2)
class NetworksIT extends RestartTest {
  private static final String MAC = "02:00:00:aa:bb:cc";

  @BeforeEach
  void pushFirstVersion() {
    app.push(app.image("1"));
  }

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void fixedAddressesAndAliasesAreKeptOnEveryNetwork() {
    engine.docker("network", "create", "--internal", "--subnet=172.30.1.0/24", "front");
    engine.docker("network", "create", "--internal", "--subnet=172.30.2.0/24", "back");
    engine.docker("network", "create", "dynamic");
    String first =
        engine.run(
            "web", app.latest(), "--network=front", "--ip=172.30.1.9", "--network-alias=www");
    engine.docker("network", "connect", "--ip=172.30.2.9", "--alias=api", "back", "web");
    engine.docker("network", "connect", "dynamic", "web");

    updateTo("2");
    updateTo("3");

    JsonNode networks = engine.container("web").at("/NetworkSettings/Networks");
    assertThat(networks.at("/front/IPAddress").asText()).isEqualTo("172.30.1.9");
    assertThat(networks.at("/back/IPAddress").asText()).isEqualTo("172.30.2.9");
    assertThat(networks.at("/dynamic/IPAddress").asText()).isNotEmpty();
    assertThat(networks.at("/dynamic/IPAMConfig/IPv4Address").asText()).isEmpty();
    assertThat(Json.strings(networks.at("/front/Aliases"))).contains("www");
    assertThat(Json.strings(networks.at("/back/Aliases"))).contains("api");
    assertThat(networks.toString()).doesNotContain(first.substring(0, 12));
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void aFixedMacAddressIsKeptAndWhatWasGeneratedIsGeneratedAgain() throws IOException {
    engine.run("first", app.latest());
    engine.run("plain", app.latest());
    engine.run("on-host", app.latest(), "--network=host");
    // Today's docker CLI cannot give the older engine a MAC address.
    byte[] fixed = Json.bytes(Map.of("Image", app.latest(), "MacAddress", MAC));
    WireRequest create = WireRequest.of("POST", "/v1.41/containers/create?name=fixed");
    engine.send(create.withBody("application/json", fixed)).ok();
    engine.docker("start", "fixed");
    engine.docker("rm", "--force", "first");

    updateTo("2");
    updateTo("3");

    engine.run("later", app.latest());
    assertThat(List.of("fixed", "plain", "later"))
        .extracting(this::mac)
        .startsWith(MAC)
        .doesNotHaveDuplicates();
    assertThat(read("plain", "/etc/hostname"))
        .isEqualTo(engine.containerId("plain").substring(0, 12));
    assertThat(read("on-host", "/etc/hostname")).isEqualTo("lab");
    assertThat(engine.container("on-host").at("/HostConfig/NetworkMode").asText())
        .isEqualTo("host");
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void aContainerThatJoinsAnotherFollowsItThroughUpdatesAndARollback() {
    TestRepository sidecar = repository();
    sidecar.push(sidecar.image("sidecar").with("{'ExposedPorts':{'80/tcp':{}}}"));
    run("web");
    engine.run("sidecar", sidecar.latest(), "--network=container:web", "--pid=container:web");
    engine.run("twin", app.latest(), "--network=container:web");
    app.push(app.image("1.1"));
    assertThat(update().exits(2).image().path("changes").toString())
        .contains("restarted web", "restarted twin", "restarted sidecar");

    for (TestImage next : List.of(app.image("2"), app.image("3"), exiting("4"))) {
      app.push(next);
      update();

      assertThat(engine.containerNames()).containsExactlyInAnyOrder("web", "sidecar", "twin");
      assertThat(List.of("sidecar", "twin")).extracting(this::network).containsOnly(network("web"));
    }

    assertThat(List.of("web", "twin", "sidecar"))
        .extracting(engine::versionServedBy)
        .containsExactly("3", "3", "sidecar");
    assertQuiet();
  }

  @Test
  void aJobThatJoinsAContainerIsNotRunAgain() {
    run("web");
    app.push("tool", app.image("tool"));
    engine.docker("create", "--name=dump", "--rm", "--network=container:web", app.tag("tool"));
    engine.docker("start", "dump");
    app.push(app.image("2"));

    assertThatImage(update().exits(4)).failedWith("config", "container dump", "a session or a job");

    engine.docker("rm", "--force", "dump");
    update().exits(2);
  }

  @Test
  void aContainerThatOthersLinkToIsRefused() {
    String id = engine.run("web", app.latest());
    engine.run("client", app.at(app.image("1")), "--link=web");
    app.push(app.image("2"));

    assertThatImage(agent.json("sync", app.latest(), "--restart").exits(1))
        .failedWith("config", "client", "link");

    assertThat(engine.containerId("web")).isEqualTo(id);
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
  }

  @Test
  void anAddressThatTheSwarmChoseStaysDynamicAndAFixedOneFixed() {
    engine.joinSwarm();
    engine.docker(
        "network", "create", "--driver=overlay", "--attachable", "--subnet=172.30.5.0/24", "mesh");
    engine.run("dynamic", app.latest(), "--network=mesh");
    engine.run("fixed", app.latest(), "--network=mesh", "--ip=172.30.5.99");

    engine.run("dynamic-rm", app.latest(), "--network=mesh", "--rm");
    engine.run("fixed-rm", app.latest(), "--network=mesh", "--rm", "--ip=172.30.5.98");
    ScriptedServer proxy = proxyEngine();

    updateTo("2");

    assertThat(proxy.requests())
        .filteredOn(
            request ->
                request.line().matches("POST /containers/create.name=.*-rm.docker-digest-next.*"))
        .map(
            request ->
                Unchecked.get(() -> Json.parse(request.body())).findPath("IPv4Address").asText())
        .containsExactlyInAnyOrder("", "172.30.5.98");
    engine.docker("stop", "dynamic", "fixed");
    assertThat(List.of("dynamic", "fixed"))
        .extracting(
            name ->
                engine
                    .container(name)
                    .at("/NetworkSettings/Networks/mesh/IPAMConfig/IPv4Address")
                    .asText())
        .containsExactly("", "172.30.5.99");
  }

  @Test
  void aWorkerGoesBackOnAnOverlayNetworkThatItNoLongerShows() {
    engine.joinSwarm();
    engine.docker("network", "create", "--driver=overlay", "--attachable", "mesh");
    engine.run("web", app.latest(), "--network=mesh", "--rm");
    app.push(exiting("2"));
    // A worker is no manager, and shows the network only while a container is attached to it.
    ScriptedServer worker = proxyEngine();
    worker.on(
        "GET /info",
        request ->
            engine
                .send(request)
                .withJson(info -> info.withObject("/Swarm").put("ControlAvailable", false)));
    worker.on("POST /networks/create", request -> ScriptedEngine.error(403, "not a manager"));
    afterFirst(
        worker,
        STOP,
        () -> worker.on("GET /networks/.*", request -> ScriptedEngine.error(404, "not found")));

    assertThatImage(update().exits(4)).failedWith("unhealthy", "rolled back");

    assertOnlyWebRuns("1");
  }

  @Test
  void aStoppedContainerKeepsItsMacAddressAtApi152() {
    use(ImageStore.CONTAINERD);
    engine.docker("create", "--name=fixed", "--mac-address=" + MAC, app.latest());
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();
    // Docker 29 shows neither Config.MacAddress nor, for a stopped container, the endpoint's.
    proxy.on(
        request -> true,
        request -> {
          WireResponse response =
              engine
                  .send(request.withTarget(request.target().replace("/v1.52/", "/v1.51/")))
                  .withHeader("api-version", "1.52");
          return response.status() == 200
                  && request.target().matches("/v1.52/containers/[^/]+/json")
              ? response.withJson(
                  inspect -> {
                    inspect.withObject("/Config").remove("MacAddress");
                    inspect.withObject("/NetworkSettings/Networks/bridge").remove("MacAddress");
                  })
              : response;
        });

    agent.run("sync", "--container=fixed").succeeds();

    engine.docker("start", "fixed");
    assertThat(engine.versionServedBy("fixed")).isEqualTo("2");
    assertThat(mac("fixed")).isEqualTo(MAC);
  }

  private void updateTo(String version) {
    app.push(app.image(version));
    update().exits(2);
  }

  private String mac(String container) {
    return read(container, "/sys/class/net/eth0/address");
  }

  private String network(String container) {
    return engine.docker("exec", container, "busybox", "readlink", "/proc/self/ns/net");
  }
}
