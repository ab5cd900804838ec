package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the user configured on a network is kept, and what the engine generated is not. */
class NetworksIT extends RestartTest {
  private static final String MAC = "02:00:00:aa:bb:cc";

  @BeforeEach
  void pushFirstVersion() {
    app.push(app.image("1"));
  }

  @OnBothStores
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

    JsonNode networks = engine.container("web").at("/NetworkSettings/Networks");
    assertThat(networks.at("/front/IPAddress").asText()).isEqualTo("172.30.1.9");
    assertThat(networks.at("/back/IPAddress").asText()).isEqualTo("172.30.2.9");
    assertThat(networks.at("/dynamic/IPAddress").asText()).isNotEmpty();
    assertThat(networks.at("/dynamic/IPAMConfig/IPv4Address").asText()).isEmpty();
    assertThat(Json.strings(networks.at("/front/Aliases"))).contains("www");
    assertThat(Json.strings(networks.at("/back/Aliases"))).contains("api");
    assertThat(networks.toString()).doesNotContain(first.substring(0, 12));
  }

  @OnBothStores
  void aFixedMacAddressIsKeptAndGeneratedOnesStayUnique() {
    engine.run("fixed", app.latest(), "--mac-address=" + MAC);
    engine.run("gone", app.latest());
    engine.run("plain", app.latest());
    engine.docker("rm", "--force", "gone");

    updateTo("2");
    engine.run("later", app.latest());

    assertThat(mac("fixed")).isEqualTo(MAC);
    assertThat(List.of("fixed", "plain", "later")).extracting(this::mac).doesNotHaveDuplicates();
  }

  @OnBothStores
  void everyNetworkModeSurvivesTwoUpdatesWithAHostNameOfItsOwn() {
    engine.docker("network", "create", "user");
    List<String> modes = List.of("bridge", "host", "none", "user");
    modes.forEach(mode -> engine.run("on-" + mode, app.latest(), "--network=" + mode));

    updateTo("2");
    updateTo("3");

    for (String mode : modes) {
      JsonNode container = engine.container("on-" + mode);
      assertThat(engine.versionServedBy("on-" + mode)).isEqualTo("3");
      assertThat(container.at("/HostConfig/NetworkMode").asText()).isEqualTo(mode);
      assertThat(container.at("/Config/Hostname").asText())
          .isEqualTo(mode.equals("host") ? "lab" : container.path("Id").asText().substring(0, 12));
    }
  }

  @OnBothStores
  void aContainerThatJoinsAnotherFollowsItThroughUpdatesAndARollback() {
    TestRepository sidecar = repository();
    sidecar.push(sidecar.image("sidecar").with("{'ExposedPorts':{'80/tcp':{}}}"));
    run("web");
    engine.run("sidecar", sidecar.latest(), "--network=container:web", "--pid=container:web");
    engine.run("twin", app.latest(), "--network=container:web");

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
  void aContainerThatOthersLinkToIsRefused() {
    String id = engine.run("web", app.latest());
    engine.run("client", app.at(app.image("1")), "--link=web");
    app.push(app.image("2"));

    assertThatImage(agent.json("sync", app.latest(), "--restart").exits(1))
        .failedWith("config", "client", "link");

    assertThat(engine.containerId("web")).isEqualTo(id);
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
  }

  private void updateTo(String version) {
    app.push(app.image(version));
    update("--settle=0s").exits(2);
  }

  private String mac(String container) {
    return read(container, "/sys/class/net/eth0/address");
  }

  private String network(String container) {
    return engine.docker("exec", container, "busybox", "readlink", "/proc/self/ns/net");
  }
}
