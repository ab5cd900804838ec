package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The images of a group are pulled first, move in order, and go back together. */
class GroupsIT extends RestartTest {
  private static final String LOGGING = "echo $ROLE $(cat /version) >>/data/log; ";

  private final TestRepository worker = repository();
  private final Path data = Lab.directory("data");

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void aGroupMovesInItsOrderAndABadImageTakesAllBack() {
    start("");
    push("2", "2");

    assertThat(agent.json("plan", "--restart").json().path("updates"))
        .singleElement()
        .satisfies(
            update ->
                assertThat(update.findValuesAsText("action"))
                    .containsExactly("pull", "pull", "restart", "restart"));
    ScriptedServer proxy = proxyEngine();
    assertThat(agent.json("sync", "--container", "api").succeeds().images()).hasSize(2);
    assertThat(
            proxy.requests().stream()
                .map(WireRequest::line)
                .filter(line -> line.matches("POST /(images/create|containers/\\w+/stop).*"))
                .map(line -> line.substring(6, 12)))
        .containsExactly("images", "images", "contai", "contai");
    awaitLog("worker 2", "api 2");

    app.push(app.image("3").exiting());
    worker.push(logging(worker, "3"));
    Ran failed = agent.json("sync", "--restart").exits(1);

    failed
        .images()
        .forEach(
            image -> assertThatImage(image).failedWith("unhealthy", "api exited", "rolled back"));
    assertRunning("2", "2");
    assertThat(agent.json("sync", "--restart").succeeds().json().findValuesAsText("reason"))
        .containsExactlyInAnyOrder("quarantined", "group");

    app.push(logging(app, "4"));
    agent.run("sync", "--restart").succeeds();
    assertRunning("4", "3");

    app.push(logging(app, "by hand"));
    engine.docker("pull", app.latest());
    agent.run("rollback", app.latest()).succeeds();
    assertRunning("4", "3");

    engine.docker("image", "prune", "--all", "--force");
    agent.run("rollback", app.latest()).succeeds();
    assertRunning("2", "2");
    assertThat(agent.json("check").json().findValuesAsText("reason"))
        .containsExactlyInAnyOrder("quarantined", "group");
  }

  @Test
  void halfAPushIsHeldAndPuppetReportsEachImageOnce() {
    start(", same-label: " + TestImage.VERSION_LABEL);
    String api = "{'image':'%s','containers':['api']}".formatted(app.latest());
    String other = "{'image':'%s','containers':['worker']}".formatted(worker.latest());
    ApiSession puppet = agent.api();
    app.push(logging(app, "2"));

    assertThatImage(agent.json("check", app.latest())).is("held", "group").explains("has \"2\"");
    puppet.ask("{'op':'prefetch','resources':[%s,%s]}".formatted(api, other));
    puppet.plan(api).is("in_sync");

    worker.push(logging(worker, "2"));
    puppet.ask("{'op':'prefetch','resources':[%s,%s]}".formatted(api, other));
    puppet.plan(api).is("change");
    puppet.apply(api).is("change").says("restarted api");
    assertRunning("2", "2");
    puppet.plan(other).is("change");
    puppet.apply(other).is("change").says("restarted worker");
    puppet.plan(other).is("in_sync");
  }

  @Test
  void theResidentAgentUpdatesAGroupAndALateFailureTakesAllBack() {
    start("");
    app.push(app.image("2").crashingOnceExists("/crash"));
    worker.push(logging(worker, "2"));
    agent.start("serve", "--action=restart");
    Lab.await("the update").until(() -> agent.json("history").json().path("events").size() == 2);
    assertRunning("2", "2");

    engine.docker("image", "prune", "--all", "--force");
    engine.tryDocker("exec", "api", "sh", "-c", "echo >/crash");

    Lab.await("the rollback").until(() -> agent.json("history").json().path("events").size() == 4);
    assertRunning("1", "1");
    assertThat(agent.json("check").json().findValuesAsText("reason"))
        .containsExactlyInAnyOrder("quarantined", "group");
  }

  @Test
  void aFailedMigrationQuarantinesOnlyItsOwnImage() {
    start("");
    push("2", "2");
    agent.settings(
        groups("")
            + "images: {'%s': {hooks: {before-start: {run: ['false']}}}}".formatted(app.latest()));
    String untouched = engine.containerId("worker");

    agent.run("sync", "--restart").exits(1);

    assertRunning("1", "1");
    assertThat(engine.containerId("worker")).isEqualTo(untouched);
    assertThatImage(agent.json("check", worker.latest())).is("held", "group");
  }

  private void start(String options) {
    push("1", "1");
    run("api", "--volume=" + data + ":/data", "--env=ROLE=api");
    engine.run(
        "worker",
        worker.latest(),
        "--network=none",
        "--volume=" + data + ":/data",
        "--env=ROLE=worker");
    agent.settings(groups(options));
  }

  private String groups(String options) {
    return "groups: {shop: {images: ['%s', '%s']%s}}\n"
        .formatted(worker.latest(), app.latest(), options);
  }

  private void push(String api, String other) {
    app.push(logging(app, api));
    worker.push(logging(worker, other));
  }

  private static TestImage logging(TestRepository repository, String version) {
    return repository
        .image(version)
        .running(LOGGING + "echo >/ready; " + TestImage.WAIT)
        .healthyIf("test -e /ready");
  }

  private void awaitLog(String... last) {
    Lab.await("the log")
        .untilAsserted(() -> assertThat(Files.readAllLines(data.resolve("log"))).endsWith(last));
  }

  private void assertRunning(String api, String other) {
    assertThat(List.of("api", "worker"))
        .extracting(engine::versionServedBy)
        .containsExactly(api, other);
  }
}
