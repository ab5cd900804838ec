package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.TestImage;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The old image's defaults give way to the new one's, and what the user set stays. */
class ImageDefaultsIT extends RestartTest {
  @OnBothStores
  void theNewImagesDefaultsApplyAsIfTheContainerWereNew() {
    app.push(
        opinionated("1", "/tmp", 80, "SIGTERM")
            .with("{'Env':['PATH=/bin','MODE=1','DROPPED=1','MINE=1']}"));
    String[] options = {
      "--env=MINE=user",
      "--env=EXTRA=user",
      "--label=team=ops",
      "--hostname=web",
      "--health-retries=7"
    };
    run("web", options);
    app.push(opinionated("2", "/bin", 81, "TERM").with("{'Env':['PATH=/bin','MODE=2','MINE=2']}"));

    update().exits(2);

    run("fresh", options);
    assertThat(config("web")).isEqualTo(config("fresh"));
    assertThat(engine.docker("exec", "web", "env").lines())
        .contains("MODE=2", "MINE=user", "EXTRA=user");
  }

  @OnBothStores
  void anOverriddenEntrypointOrCommandIsKept() {
    app.push(app.image("1").with("{'Entrypoint':['env']}"));
    Map<String, List<String>> overrides =
        Map.of(
            "command", List.of(app.latest(), "own"),
            "entrypoint", List.of("--entrypoint=own", app.latest()),
            "both", List.of("--entrypoint=own", app.latest(), "sh", "-c", TestImage.WAIT),
            "no-entrypoint", List.of("--entrypoint=", app.latest(), "own"));
    overrides.forEach(this::create);
    app.push(app.image("2").with("{'Entrypoint':['env','NEW=1'],'Cmd':['new']}"));

    update(overrides.keySet().stream().map(name -> "--container=" + name).toArray(String[]::new))
        .exits(2);

    overrides.forEach(
        (name, arguments) -> {
          create("fresh-" + name, arguments);
          assertThat(commandOf(name)).as(name).isEqualTo(commandOf("fresh-" + name));
        });
  }

  @OnBothStores
  void whatTheUserSetStaysAlsoIfItEqualsADefault() {
    app.push(
        app.image("1").with("{'Env':['PATH=/bin','PGDATA=/data/old','MODE=a','HOME=/data/home']}"));
    run("web", "--env=MODE=a", "--env=PGDATA=/data/old", "--user=7", "--volume=/data");

    for (String defaults :
        List.of(
            "{'Env':['MODE=a','PGDATA=/data/old','PATH=/bin','HOME=/data/home'],'User':'7'}",
            "{'Env':['PATH=/bin:/new','PGDATA=/data/new','MODE=b','HOME=/data/new'],'User':'8'}")) {
      app.push(app.image("2").with(defaults));
      update().exits(2);
    }

    assertThat(engine.docker("exec", "web", "env").lines())
        .contains("MODE=a", "PGDATA=/data/old", "HOME=/data/home", "PATH=/bin:/new");
    assertThat(config("web").path("User").asText()).isEqualTo("7");
    assertThat(config("web").path("Labels").fieldNames())
        .toIterable()
        .containsExactly(TestImage.VERSION_LABEL);
  }

  private TestImage opinionated(String version, String directory, int port, String signal) {
    return app.image(version)
        .running("echo " + version + "; " + TestImage.WAIT)
        .healthyIf("test " + version)
        .with(
            "{'User':'%s','WorkingDir':'%s','ExposedPorts':{'%d/tcp':{}},'StopSignal':'%s'}"
                .formatted(version, directory, port, signal));
  }

  private JsonNode config(String container) {
    ObjectNode config = (ObjectNode) engine.container(container).path("Config");
    return config.putPOJO("Env", new TreeSet<>(Json.strings(config.path("Env"))));
  }

  private void create(String name, List<String> arguments) {
    engine.docker(
        Stream.concat(Stream.of("create", "--name", name), arguments.stream())
            .toArray(String[]::new));
  }

  private String commandOf(String container) {
    JsonNode inspect = engine.container(container);
    return inspect.path("Path") + " " + inspect.path("Args");
  }
}
