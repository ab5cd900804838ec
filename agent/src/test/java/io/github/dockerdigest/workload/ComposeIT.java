package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Order(1)
class ComposeIT extends OwnerLabTest {
  private static final String WEB = "shop-web-1";
  private static final String DEBIAN_13 =
      "compose2.26/usr/libexec/docker/cli-plugins/docker-compose";
  private static final String VERSION_DEV = "compose5/bin/docker-compose";

  private final Path project = Lab.directory("a, b");
  private List<String> context = List.of();
  private List<String> program = List.of("docker", "compose");
  private final Map<String, String> shell = new HashMap<>();

  @Override
  String[] syncArguments() {
    return new String[] {"sync", "--restart", app.latest()};
  }

  @Override
  String served() {
    return engine.versionServedBy(WEB);
  }

  @Override
  List<String> instances() {
    return engine
        .docker("ps", "--all", "--format={{.Names}} {{.ID}} {{.State}}")
        .lines()
        .sorted()
        .toList();
  }

  @OnBothStores
  void anUpdateChangesTheImageAloneAndLeavesNothingForComposeToDo() {
    app.push(withVolume(app.image("1")));
    app.push("other", app.image("other"));
    Lab.write(project.resolve("prod.env"), "GREETING=hello\nCOMPOSE_REMOVE_ORPHANS=true\n");
    Lab.write(project.resolve("web.env"), "PRICE='$5'\n");
    Lab.write(project.resolve("extra.yaml"), "services: {web: {labels: {extra: '1'}}}");
    context =
        List.of(
            "--file=" + project.resolve("extra.yaml"),
            "--env-file=" + project.resolve("prod.env"),
            "--profile=front",
            "--profile=back");
    up(
        """
        services:
          web:
            image: APP:latest
            pull_policy: always
            profiles: [front]
            depends_on: [db]
            env_file: web.env
            environment: {GREETING: "${GREETING}"}
            volumes: [/cache]
            configs: [motd]
          db: {image: "APP:other", profiles: [back]}
          sidecar: {image: "APP:other", profiles: [front], network_mode: "service:web", volumes_from: [web]}
          worker: {image: "APP:latest"}
          idle: {image: "APP:latest"}
        configs:
          motd: {content: "${GREETING} there"}
        """,
        "--scale=worker=2");
    compose("stop", "idle");
    engine.docker("exec", WEB, "sh", "-c", "echo a >/data/a; echo b >/cache/b");
    String db = engine.containerId("shop-db-1");
    app.push(withVolume(app.image("2")));

    List<String> pulls =
        app.engineRequestsDuring(
            () ->
                agent
                    .json("sync", app.latest(), "--restart", "--container=shop-idle-1")
                    .succeeds());

    assertThat(pulls).noneMatch(request -> request.matches(".*manifests/(latest|other)"));
    assertThat(List.of(WEB, "shop-worker-1", "shop-worker-2"))
        .allMatch(name -> engine.versionServedBy(name).equals("2"));
    assertThat(engine.docker("exec", WEB, "cat", "/data/a", "/cache/b", "/motd"))
        .isEqualTo("a\nb\nhello there");
    assertThat(engine.docker("exec", WEB, "env")).contains("GREETING=hello", "PRICE=$5");
    assertThat(engine.containerId("shop-db-1")).isEqualTo(db);
    assertThat(engine.container("shop-sidecar-1").at("/HostConfig/NetworkMode").asText())
        .isEqualTo("container:" + engine.containerId(WEB));
    assertThat(engine.container("shop-idle-1").at("/State/Status").asText()).isEqualTo("created");
    assertThat(engine.versionOf(engine.container("shop-idle-1").path("Image").asText()))
        .isEqualTo("2");
    List<String> updated = instances();
    compose("up", "--detach", "--pull=never", "--scale=worker=2", "web", "db", "sidecar", "worker");
    assertThat(instances()).hasSize(6).isEqualTo(updated);
  }

  @OnBothStores
  void aBadImageLeavesTheOldContentServing() {
    upOneService();
    engine.docker("exec", WEB, "sh", "-c", "echo kept >/data/file");
    agent.env("DOCKER_DIGEST_HEALTH_TIMEOUT", "1s");

    JsonNode report = rolledBack(withVolume(exiting("2")), "exited with status 3");
    rolledBack(withVolume(unstartable("3")), "could not start");
    rolledBack(withVolume(neverHealthy("4")), "did not become healthy");

    assertThat(Json.strings(report.path("log_lines"))).containsExactly("password=hunter2");
    assertThat(engine.docker("exec", WEB, "cat", "/data/file")).isEqualTo("kept");
    compose("rm", "--stop", "--force");
    up("services: {web: {image: 'APP:latest', volumes: [/data]}}");
    staysQuietUntilTheNextGoodPush();
  }

  @OnBothStores
  void oneMoreRunRepairsAKillAtEachOfComposesSteps() {
    upOneService();
    engine.docker("exec", WEB, "sh", "-c", "echo kept >/data/file");
    ScriptedServer proxy = proxyEngine();
    List<String> steps =
        List.of("POST /containers/create.*", "DELETE /containers/.*", "POST .*/rename.*");

    for (String step : steps) {
      app.push(withVolume(app.image(step)));
      syncKilledAfter(proxy, step, 1, true);
      sync().succeeds();
      assertThat(served()).isEqualTo(step);
    }
    app.push(withVolume(exiting("bad")));
    syncKilledAfter(proxy, "DELETE /containers/.*", 2, true);
    sync().exits(1);

    assertThat(served()).isEqualTo(steps.get(2));
    assertThat(engine.containerNames()).containsExactly(WEB);
    assertThat(engine.docker("exec", WEB, "cat", "/data/file")).isEqualTo("kept");
  }

  @Test
  void oneMoreRunRepairsARestartOfTheEngineUnderCompose() {
    upOneService();
    engine.docker("exec", WEB, "sh", "-c", "echo kept >/data/file");
    app.push(withVolume(app.image("2")));
    restartEngineAfterFirst(proxyEngine(), "DELETE /containers/.*");

    sync();
    sync().succeeds();

    assertThat(served()).isEqualTo("2");
    assertThat(engine.containerNames()).containsExactly(WEB);
    assertThat(engine.docker("exec", WEB, "cat", "/data/file")).isEqualTo("kept");
  }

  @Test
  void aComposeThatOutlivesTheAgentIsLeftToFinish() {
    app.push(withVolume(app.image("1")));
    up(
        """
        services:
          web:
            image: APP:latest
            pre_stop: [{command: "sh -c 'sleep 2; echo stop >>/data/hooks'"}]
        """);
    ScriptedServer proxy = proxyEngine();
    app.push(withVolume(app.image("2")));
    syncKilledAfter(proxy, "POST /containers/.*/exec", 1, false);
    proxy.clearScript();

    sync().succeeds();

    assertThat(served()).isEqualTo("2");
    assertThat(inWeb("cat /data/hooks")).isEqualTo("stop");
    assertThat(engine.containerNames()).containsExactly(WEB);
  }

  @ParameterizedTest
  @CsvSource({
    DEBIAN_13 + "," + DEBIAN_13 + ",CLASSIC",
    VERSION_DEV + "," + VERSION_DEV + ",CONTAINERD",
    DEBIAN_13 + "," + VERSION_DEV + ",CLASSIC"
  })
  void aServiceKeepsWhatItsUsersComposeAndShellGaveIt(
      String users, String agents, ImageStore store) {
    use(store);
    agent.env("DOCKER_DIGEST_SETTLE", "100ms").env("MODE", "leaked").env("KEY", "leaked");
    agent.dockerConfig(Lab.json("{'proxies':{'default':{'httpsProxy':'http://leaked.invalid'}}}"));
    agentUses(agents);
    program = List.of(Lab.part(users).toString());
    Path home = Lab.directory("user");
    Lab.write(home.resolve("data/file"), "mine");
    Lab.write(
        home.resolve(".docker/config.json"),
        Lab.json("{'proxies':{'default':{'httpProxy':'http://proxy.invalid'}}}").toString());
    shell.putAll(Map.of("HOME", home.toString(), "MODE", "a", "KEY", "hunter2"));
    app.push(TestIndex.of(app.image("1").with("{'WorkingDir':'/srv'}")));
    app.push("other", app.image("other"));
    up(
        """
        services:
          web:
            image: APP:latest
            depends_on: [db]
            working_dir: /srv
            environment: {MODE: "${MODE:?}"}
            volumes: ["~/data:/data"]
            secrets: [{source: key, uid: "7", gid: "8", mode: 0440}]
          db: {image: "APP:other"}
          sidecar: {image: "APP:other", network_mode: "service:web"}
        secrets: {key: {environment: KEY}}
        """);
    String look =
        "env | grep -v ^HOSTNAME= | sort; pwd; cat /data/file /run/secrets/key;"
            + " stat -c %u:%g:%a /run/secrets/key";
    String before = inWeb(look);

    for (String version : List.of("2", "3")) {
      app.push(TestIndex.of(app.image(version).with("{'WorkingDir':'/opt'}")));
      assertThat(sync().succeeds().output()).doesNotContain("hunter2");
      assertThat(served()).isEqualTo(version);
    }

    assertThat(inWeb(look))
        .isEqualTo(before)
        .contains("HTTP_PROXY=http://proxy.invalid", "MODE=a", "/srv", "minehunter2", "7:8:440");
    List<String> updated = instances();
    compose("up", "--detach", users.equals(agents) ? "sidecar" : "db", "web");
    assertThat(instances()).isEqualTo(updated);
  }

  @Test
  void editsWaitForTheNextUpAndChangesByHandStay() {
    String file =
        """
        services:
          web: {image: "APP:latest", environment: {MODE: old}, configs: [motd]}
        configs: {motd: {content: old}}
        networks: {default: {labels: {zone: old}}}
        """;
    app.push(app.image("1"));
    up(file);
    engine.docker("network", "create", "edge");
    engine.docker("network", "connect", "edge", WEB);
    write(file.replace("old", "new"));
    app.push(app.image("2"));

    sync().succeeds();

    assertThat(inWeb("echo $(cat /version) $MODE $(cat /motd)")).isEqualTo("2 old old");
    assertThat(engine.container(WEB).at("/NetworkSettings/Networks").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrder("edge", "shop_default");
    write(file.replace("MODE: old", "MODE: new"));
    compose("up", "--detach");
    assertThat(inWeb("echo $MODE")).isEqualTo("new");
  }

  @Test
  void hooksRunUnlessTheyMayHaveBeenEdited() {
    String file =
        """
        services:
          web:
            image: APP:latest
            volumes: ["~:/host"]
            post_start: [{command: "sh -c 'cat /version >>/host/log; test ! -e /fails'"}]
        """;
    shell.put("HOME", Lab.directory("user").toString());
    agentUses(VERSION_DEV);
    app.push(app.image("1"));
    up(file);

    rolledBack(app.image("2").withFile("fails", ""), "failed its post_start hook");
    app.push(app.image("3"));
    sync().succeeds();

    assertThat(inWeb("cat /host/log")).isEqualToIgnoringWhitespace("1 2 1 3");
    write(file.replace("/host/log", "/host/edited"));
    app.push(app.image("4"));
    refused("they were edited");
  }

  @Test
  void anonymousVolumesStayWhateverTheImagesDeclareAndNoneLeaks() {
    String relative = "{'Volumes':{'./cache':{}}}";
    app.push(app.image("1").with("{'Volumes':{'/data':{},'./cache':{}}}"));
    up("services: {web: {image: 'APP:latest'}}");
    inWeb("echo a >/data/a; echo b >/cache/b");
    List<String> before = volumes();

    rolledBack(exiting("2").with("{'Volumes':{'/added':{}}}"), "exited with status 3");
    app.push(app.image("3").with(relative));
    sync().succeeds();
    app.push(app.image("4"));
    sync().succeeds();

    assertThat(inWeb("cat /version /data/a /cache/b")).isEqualToIgnoringWhitespace("4 a b");
    assertThat(volumes()).isEqualTo(before);
  }

  @Test
  void aPruneAtAnyStepLeavesTheServiceRunningWithItsData() {
    upOneService();
    inWeb("echo kept >/data/file");
    ScriptedServer proxy = proxyEngine();

    for (String step : List.of("POST /containers/.*/stop", "POST /containers/.*/rename.*")) {
      pruneAfterFirst(proxy, step);
      app.push(withVolume(app.image(step)));
      sync().succeeds();
      assertThat(served()).isEqualTo(step);
    }
    String good = served();
    pruneAfterFirst(proxy, "GET /containers/.*/logs.*");
    app.push(withVolume(exiting("bad")));
    assertThat(sync().exits(1).output()).contains("; rolled back");

    assertThat(served()).isEqualTo(good);
    assertThat(inWeb("cat /data/file")).isEqualTo("kept");
    assertThat(engine.containerNames()).containsExactly(WEB);
    assertThat(engine.container(WEB).at("/NetworkSettings/Networks").has("shop_default")).isTrue();
  }

  @Test
  void aVolumeThatIsGoneAllTheSameFailsTheRunByName() {
    upOneService();
    String volume = volumes().get(0);
    app.push(withVolume(app.image("2")));
    syncKilledAfter(proxyEngine(), "DELETE /containers/.*", 1, true);
    engine.containerNames().forEach(name -> engine.docker("rm", "--force", name));
    engine.docker("volume", "rm", volume);

    assertThat(sync().exits(1).output()).contains(volume, "/data").doesNotContain("rolled back");
  }

  @Test
  void onPodmanComposeRecreatesTheServiceIfOnlyTheImageWouldChange() {
    Path directory = Lab.directory("podman");
    String host = "unix://" + directory.resolve("sock");
    String podman = Lab.file("scripts/lab/podman").toString();
    closeLater(
            new Child(
                List.of(podman, directory.toString(), "system", "service", "--time=0", host),
                Map.of()))
        .awaitReady(() -> Files.exists(directory.resolve("sock")));
    agent.env("DOCKER_HOST", host).env("MODE", "leaked");
    shell.put("DOCKER_HOST", host);
    closeLater(() -> compose("down", "--timeout=0"));
    String file =
        "services: {web: {image: 'APP:latest', network_mode: none, environment: {MODE:"
            + " '${MODE}'}}}";
    Lab.write(project.resolve(".env"), "MODE=a");
    app.push(app.image("1"));
    up(file);

    app.push(app.image("2"));
    sync().succeeds();
    app.push(withVolume(exiting("3")));
    assertThat(sync().exits(1).output()).contains("; rolled back");

    assertThat(
            Child.run("docker", "--host", host, "exec", WEB, "sh", "-c", "cat /version; echo $MODE")
                .stdout())
        .isEqualToIgnoringWhitespace("2 a");
    assertThat(Child.run("docker", "--host", host, "volume", "ls", "-q").succeeds().stdout())
        .isEmpty();
    app.push(app.image("4"));
    agent.dockerConfig(Lab.json("{'proxies':{'default':{'httpProxy':'http://proxy.invalid'}}}"));
    refused("would change its HTTP_PROXY");
    write(file.replace("${MODE}", "b"));
    refused("they were edited");
  }

  @Test
  void aServiceThatWasBehindItsTagGoesBackToWhatItRan() {
    upOneService();
    app.push(withVolume(exiting("2")));
    engine.docker("pull", app.latest());

    rolledBack(withVolume(exiting("3")), "exited with status 3");

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }

  @Test
  void aProjectThatCannotBeReadIsRefusedBeforeAnythingStops() {
    upOneService();
    List<String> before = instances();
    app.push(app.image("2"));

    Lab.write(project.resolve(".env"), "KEY='hunter2");
    refused("Compose cannot read it");
    agent.env("PATH", project.toString());
    refused("install Docker's Compose plugin");
    assertThat(project.resolve("compose.yaml").toFile().delete()).isTrue();
    refused("compose.yaml\" is missing");

    assertThat(instances()).isEqualTo(before);
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }

  @Test
  void standaloneComposeUpdatesAndRollsBackAProjectWithOldStyleNames() throws IOException {
    app.push(app.image("1"));
    context = List.of("--compatibility");
    up("services: {web: {image: 'APP:latest'}}");
    Path plugin = Path.of("/usr/local/lib/docker/cli-plugins/docker-compose");
    Files.createSymbolicLink(project.resolve("docker-compose"), plugin);
    agent.env("PATH", project.toString());
    app.push(app.image("2"));

    sync().succeeds();
    assertThat(engine.versionServedBy("shop_web_1")).isEqualTo("2");
    agent.run("rollback", app.latest()).succeeds();
    assertThat(engine.versionServedBy("shop_web_1")).isEqualTo("1");
  }

  @Test
  void aContainerWithLabelsFromItsImageIsPlain() {
    String labels =
        "{'Labels':{'com.docker.compose.project':'shop','com.docker.compose.service':'web'%s}}";
    app.push(app.image("1").with(labels.formatted("")));
    app.push(
        "committed",
        app.image("1").with(labels.formatted(",'com.docker.compose.config-hash':'1'")));
    engine.run("built", app.latest());
    engine.run("committed", app.tag("committed"));
    app.push("committed", app.push(app.image("2")));

    agent.run("sync", "--restart").succeeds();

    assertThat(engine.versionServedBy("built")).isEqualTo("2");
    assertThat(engine.versionServedBy("committed")).isEqualTo("2");
  }

  @Test
  void aMoveOfMetadataAloneRecreatesNothingOnTheContainerdStore() {
    use(ImageStore.CONTAINERD);
    TestImage image = app.image("1");
    app.push(TestIndex.of(image).attested("a"));
    up("services: {web: {image: 'APP:latest'}}");
    List<String> before = instances();

    for (Artifact moved : List.of(TestIndex.of(image).attested("b"), image.recompressed())) {
      app.push(moved);
      assertThat(sync().succeeds().image().path("reason").asText()).isEqualTo("same_content");
    }
    compose("up", "--detach");

    assertThat(instances()).isEqualTo(before);
  }

  private void refused(String cause) {
    Ran ran = sync().exits(1);
    assertThat(ran.image().at("/error/message").asText())
        .contains("will not restart service web of Compose project shop", cause);
    assertThat(ran.output()).doesNotContain("hunter2");
  }

  private void pruneAfterFirst(ScriptedServer proxy, String regex) {
    AtomicBoolean due = new AtomicBoolean(true);
    proxy.on(
        request -> request.line().matches(regex) && due.getAndSet(false),
        request -> {
          WireResponse answer = proxy.forward(request);
          engine.docker("system", "prune", "--all", "--force", "--volumes");
          return answer;
        });
  }

  private static TestImage withVolume(TestImage image) {
    return image.with("{'Volumes':{'/data':{}}}");
  }

  private void upOneService() {
    app.push(withVolume(app.image("1")));
    up("services: {web: {image: 'APP:latest'}}");
  }

  private void up(String file, String... options) {
    write(file);
    compose(Stream.concat(Stream.of("up", "--detach"), Stream.of(options)).toArray(String[]::new));
  }

  private void write(String file) {
    Lab.write(project.resolve("compose.yaml"), file.replace("APP", app.name()));
  }

  private void compose(String... arguments) {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of("--project-name=shop", "--file=" + project.resolve("compose.yaml")));
    command.addAll(context);
    command.addAll(List.of(arguments));
    shell.putIfAbsent("DOCKER_HOST", engine.host());
    new Child(command, shell).finish().succeeds();
  }

  private void agentUses(String part) {
    agent.env("PATH", Lab.part(part).getParent().toString());
  }

  private String inWeb(String script) {
    return engine.docker("exec", WEB, "sh", "-c", script);
  }

  private List<String> volumes() {
    return engine.docker("volume", "ls", "--quiet").lines().toList();
  }
}
