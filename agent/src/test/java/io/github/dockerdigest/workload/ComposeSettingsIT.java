package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.TestIndex;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Only the image changes, whichever user, shell and Compose version started the project. */
@Order(1)
class ComposeSettingsIT extends ComposeLabTest {
  /** The user's Compose, the agent's, and the store. The Podman test also mixes two versions. */
  static Stream<Arguments> versions() {
    return Stream.of(
            Arguments.of(DEBIAN_13, DEBIAN_13, ImageStore.CLASSIC),
            Arguments.of(VERSION_DEV, VERSION_DEV, ImageStore.CONTAINERD),
            Arguments.of(DEBIAN_13, VERSION_DEV, ImageStore.CLASSIC))
        .limit(System.getenv("LAB_ALL") == null ? 2 : 3);
  }

  @ParameterizedTest
  @MethodSource("versions")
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
            network_mode: none
            working_dir: /srv
            environment: {MODE: "${MODE:?}"}
            volumes: ["~/data:/data"]
            secrets: [{source: key, uid: "7", gid: "8", mode: 0440}]
          db: {image: "APP:other", network_mode: none}
          sidecar: {image: "APP:other", network_mode: "service:web", volumes_from: [web]}
        secrets: {key: {environment: KEY}}
        """);
    String look =
        "env | grep -v ^HOSTNAME= | sort; pwd; cat /data/file /run/secrets/key;"
            + " stat -c %u:%g:%a /run/secrets/key";
    String before = inWeb(look);

    for (String version : List.of("2", "3")) {
      app.push(TestIndex.of(app.image(version).with("{'WorkingDir':'/opt'}")));
      assertThat(agent.debug(syncArguments()).succeeds().output()).doesNotContain("hunter2");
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
    // As `compose build` labels it.
    app.push(
        app.image("1")
            .with(
                "{'Labels':{'com.docker.compose.project':'shop','com.docker.compose.service':'web'}}"));
    up(file);
    engine.docker("network", "create", "edge");
    engine.docker("network", "connect", "edge", WEB);
    app.push(app.image("2"));
    write(file.replace(", configs: [motd]", ""));
    refused("files were edited");
    write(file.replace("old", "new"));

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
            network_mode: none
            environment: {LOG: "${LOG:?}"}
            ulimits: {nproc: "${PROCESSES:?}"}
            post_start: [{command: "sh -c 'cat /version >>/host/${LOG}; test ! -e /fails'"}]
        """;
    shell.putAll(
        Map.of("HOME", Lab.directory("user").toString(), "LOG", "log", "PROCESSES", "9999"));
    agentUses(VERSION_DEV);
    app.push(app.image("1"));
    up(file);

    rolledBack(app.image("2").withFile("fails", ""), "failed its post_start hook");
    app.push(app.image("3"));
    sync().succeeds();

    assertThat(inWeb("cat /host/log")).isEqualToIgnoringWhitespace("1 2 1 3");
    write(file.replace("/host/${LOG}", "/host/edited"));
    app.push(app.image("4"));
    refused("files were edited");
  }

  @Test
  void anonymousVolumesStayWhateverTheImagesDeclareAndNoneLeaks() {
    String relative = "{'Volumes':{'./cache':{}}}";
    app.push(app.image("1").with("{'Volumes':{'/data':{},'./cache':{}}}"));
    up("services: {web: {image: 'APP:latest', network_mode: none}}");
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
  void onPodmanAnUneditedServiceKeepsWhatItsUsersComposeAndShellGaveIt() {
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
    Path home = Lab.directory("user");
    Lab.write(home.resolve("data/file"), "mine");
    Lab.write(
        home.resolve(".docker/config.json"),
        Lab.json("{'proxies':{'default':{'httpProxy':'http://proxy.invalid'}}}").toString());
    shell.putAll(
        Map.of(
            "HOME", home.toString(), "MODE", "a", "TAG", "latest", "KEY", "hunter2", "PORT", "81"));
    program = List.of(Lab.part(DEBIAN_13).toString());
    agent.env("PATH", System.getenv("PATH"));
    agent.dockerConfig(Lab.json("{'proxies':{'default':{'httpsProxy':'http://leaked.invalid'}}}"));
    Lab.write(project.resolve(".env"), "GRACE=1s");
    String file =
        """
        services:
          web:
            image: APP:${TAG:?}
            network_mode: none
            depends_on: {db: {condition: service_started, required: false}}
            stop_grace_period: ${GRACE}
            environment: {MODE: "${MODE:-default}"}
            volumes: ["~/data:/home"]
            secrets: [{source: key, target: /key}]
          db: {image: "APP:latest", profiles: [db], ports: ["${PORT:?}:80"]}
        secrets: {key: {environment: KEY}}
        """;
    app.push(app.image("1"));
    up(file);

    app.push(app.image("2"));
    assertThat(sync().succeeds().output()).doesNotContain("hunter2");
    app.push(withVolume(exiting("3")));
    assertThat(sync().exits(1).output()).contains("; rolled back");

    String look = "cat /version /home/file /key; echo $MODE $HTTP_PROXY $HTTPS_PROXY";
    assertThat(Child.run("docker", "--host", host, "exec", WEB, "sh", "-c", look).stdout())
        .isEqualToIgnoringWhitespace("2 mine hunter2 a http://proxy.invalid");
    assertThat(Child.run("docker", "--host", host, "volume", "ls", "-q").succeeds().stdout())
        .isEmpty();
    app.push(app.image("4"));
    write(file.replace("${MODE:-default}", "b"));
    refused("files were edited");
  }
}
