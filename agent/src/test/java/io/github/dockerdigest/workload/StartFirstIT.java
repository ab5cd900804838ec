package io.github.dockerdigest.workload;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.WireRequest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With start-first, an alias always has a healthy container behind it, and never a bad one. */
class StartFirstIT extends ComposeLabTest {
  private static final String SERVER = "httpd -p 80 -h /; ";

  /** Logs the version that answers, trying each address of the alias as a proxy does. */
  private static final String CLIENT =
      "while :; do got=failed; for address in $(busybox nslookup -type=a web. | busybox awk"
          + " '/^Name/ {seen=1} seen && /^Address/ {print $2}'); do version=$(busybox timeout 1"
          + " wget -q -O - http://$address/version) && got=$version && echo $got; done; echo $got;"
          + " sleep 0.05; done";

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void aPlainContainerServesThroughAGoodUpdateABadOneAndARollback() {
    agent.env("DOCKER_DIGEST_SETTLE", "2s");
    String first = app.push(serving("1")).digest();
    engine.docker("network", "create", "front");
    engine.run(
        WEB,
        app.latest(),
        "--network=front",
        "--network-alias=web",
        "--label=docker-digest.strategy=start-first");
    startClient("front");

    app.push(serving("2"));
    assertThat(agent.run("plan", "--restart").stdout())
        .contains("restart " + WEB + " (start-first)");
    sync().succeeds();
    String id = engine.containerId(WEB);
    app.push(unhealthy("3"));
    assertThatImage(agent.json("sync", "--restart", "--no-rollback", app.latest()).exits(1))
        .failedWith("unhealthy", "quarantined");
    assertThat(engine.containerId(WEB)).isEqualTo(id);
    assertThat(engine.containerNames()).containsExactlyInAnyOrder(WEB, "client");
    agent.run("rollback", app.latest(), "--to", first).succeeds();

    assertThat(served()).isEqualTo("1");
    assertThat(answers()).containsOnly("1", "2");
  }

  @Test
  void aComposeServiceFollowsItsUpdateConfig() {
    use(ImageStore.CONTAINERD);
    agent.env("DOCKER_DIGEST_SETTLE", "2s");
    app.push(serving("1"));
    up("services: {web: {image: 'APP:latest', deploy: {update_config: {order: start-first}}}}");
    startClient("shop_default");

    app.push(serving("2"));
    sync().succeeds();
    app.push(unhealthy("3"));
    sync().exits(1);

    assertThat(answers()).containsOnly("1", "2");
    assertThat(engine.containerNames()).containsExactlyInAnyOrder(WEB, "client");
    String id = engine.containerId(WEB);
    compose("up", "--detach");
    assertThat(engine.containerId(WEB)).isEqualTo(id);
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST /networks/\\w+/disconnect", "POST /containers/\\w+/stop"})
  void afterAKillOneMoreRunLeavesOneContainerWithItsAlias(String request) {
    app.push(serving("1"));
    engine.docker("network", "create", "front");
    engine.run(WEB, app.latest(), "--network=front", "--network-alias=web");
    agent.env("DOCKER_DIGEST_STRATEGY", "start-first");
    app.push(serving("2"));
    ScriptedServer proxy = proxyEngine();

    syncKilledAfter(proxy, request, 1, false);
    sync().succeeds();

    assertThat(engine.containerNames()).containsExactly(WEB);
    assertThat(inWeb("wget -q -O - http://web/version")).isEqualTo("2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --publish=18080:80                            | the published port 18080
          --network=host                                | the ports of network mode host
          --network=fixed --ip=172.30.9.9               | the fixed address 172.30.9.9
          --network=fixed --mac-address=02:00:00:00:00:09 | the fixed MAC address 02:00:00:00:00:09
          """)
  void whatTwoContainersCannotShareIsRefusedBeforeAnythingStarts(String options, String cause) {
    use(ImageStore.CONTAINERD);
    app.push(app.image("1"));
    engine.docker("network", "create", "--subnet=172.30.9.0/24", "fixed");
    engine.run(WEB, app.latest(), options.split(" "));
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();

    assertThatImage(agent.json("sync", "--restart", "--strategy=start-first").exits(1))
        .failedWith("config", cause, "stop-first");

    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);
  }

  private TestImage serving(String version) {
    return app.image(version)
        .running(SERVER + TestImage.WAIT)
        .healthyIf("wget -q -O /dev/null http://127.0.0.1/version");
  }

  /** It would answer for a second before its health check has failed. */
  private TestImage unhealthy(String version) {
    return serving(version).healthyIf("sleep 0.3; false");
  }

  private void startClient(String network) {
    engine.docker(
        "run",
        "--detach",
        "--name=client",
        "--label=docker-digest.enable=false",
        "--network=" + network,
        app.latest(),
        "sh",
        "-c",
        CLIENT);
    Lab.await("the first answer").until(() -> answers().contains("1"));
  }

  /** From the first answer on. */
  private List<String> answers() {
    return engine.docker("logs", "client").lines().dropWhile("failed"::equals).toList();
  }
}
