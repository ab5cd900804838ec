package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.lab.WireRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hooks run once and in order, and each kind of failure has its own consequence. */
class HooksIT extends RestartTest {
  private static final String LOGGING =
      "v=$(cat /version); echo start $v >>/data/log; trap 'echo stop $v >>/data/log; exit 0' TERM;"
          + " sleep 86400 & wait";

  private static final String ENDLESS = "trap \"exit 143\" TERM; sleep 86400 & wait";

  private final Path data = Lab.directory("data");

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void aReleaseIsBackedUpMigratedAndStartedInThatOrder() {
    start("--volume=/anonymous", "--env=DB=shop");
    write("web", "/anonymous/file", "kept");
    hooks(
        """
        before-stop: {exec: [sh, -c, 'echo backup $(cat /version) >>/data/log; echo saved']}
        before-start: {run: [sh, -c, 'echo migrate $(cat /version) $DB $(cat /anonymous/file) >>/data/log']}
        after-update: {host: [/bin/sh, -c, 'echo "$1" $DOCKER_DIGEST_TO >"$0"; sleep 30 & sleep 0.1', '%s', '$(id); x'], timeout: 25s}
        """
            .formatted(data.resolve("host")));
    assertThat(agent.run("plan", "--restart").stdout())
        .containsSubsequence(
            "would pull",
            "before-stop hook",
            "before-start hook",
            "would restart web",
            "after-update hook");

    String digest = update().exits(2).image().path("local_digest").asText();

    awaitLog("start 1", "backup 1", "stop 1", "migrate 2 shop kept", "start 2");
    assertThat(data.resolve("host")).hasContent("$(id); x " + digest);
    assertOnlyWebRuns("2");
    assertThat(read("web", "/anonymous/file")).isEqualTo("kept");
    assertThat(agent.run("history").stdout()).contains("| saved");
    assertQuiet();
  }

  @ParameterizedTest
  @CsvSource({"exit 3, 1m, exited with status 3", ENDLESS + ", 2s, did not end within 2s"})
  void aMigrationThatFailsIsRolledBackAndQuarantinedWhateverRollbackIs(
      String script, String timeout, String cause) {
    start("--restart=always");
    hooks(
        """
        before-start: {run: [sh, -c, 'echo hunter2; %s'], timeout: %s}
        after-rollback: {exec: [sh, -c, 'echo $(cat /version) >/back']}
        """
            .formatted(script, timeout));

    Ran ran = update("--no-rollback").exits(4);

    assertThatImage(ran).failedWith("hook", cause, "rolled back", "not undone", "quarantined");
    assertThat(ran.output()).doesNotContain("hunter2");
    assertThat(agent.run("history").stdout()).contains("| hunter2");
    assertOnlyWebRuns("1");
    assertThat(read("web", "/back")).isEqualTo("1");
    assertThat(engine.container("web").at("/HostConfig/RestartPolicy/Name").asText())
        .isEqualTo("always");
    assertThatImage(assertQuiet()).is("held", "quarantined");
  }

  @Test
  void aBeforeStopHookCanPutOffOrRefuseAnUpdateAndNeverARollback() {
    String id = start();
    hooks("before-stop: {exec: [sh, -c, 'exit $(cat /data/status)']}");
    Lab.write(data.resolve("status"), "75");
    assertThatImage(update().exits(0)).is("held", "hook");
    assertThatImage(agent.json("check", "--detailed-exitcodes").exits(0)).is("held", "hook");
    String resource = "{'image':'%s','containers':['web']}";
    assertThat(agent.api().plan(resource, app.latest()).json().path("tentative").asBoolean())
        .isTrue();
    agent.api().apply(resource, app.latest()).is("in_sync");
    assertThat(agent.json("history").json().path("events")).isEmpty();

    Lab.write(data.resolve("status"), "1");
    assertThatImage(update().exits(4)).failedWith("hook", "status 1", "nothing was stopped");
    assertThatImage(agent.json("check")).is("outdated");
    assertThat(engine.containerId("web") + engine.versionOf(app.latest())).isEqualTo(id + "1");

    Lab.write(data.resolve("status"), "0");
    agent.api().apply(resource, app.latest()).is("change");
    Lab.write(data.resolve("status"), "1");
    agent.run("rollback", app.latest()).succeeds();
    assertOnlyWebRuns("1");
  }

  @Test
  void aFailureAfterTheUpdateFailsTheRunAndLeavesTheNewImage() {
    start("--label=docker-digest.hooks={after-update: {exec: [sh, -c, seq 99999; exit 2]}}");

    assertThatImage(update().exits(6)).failedWith("hook", "status 2", "stay as they are");

    assertThat(agent.run("history").stdout()).contains("| 99999");
    assertOnlyWebRuns("2");
    assertQuiet();
  }

  @Test
  void aCrashDuringAnAfterUpdateHookIsRolledBackByTheNextRun() {
    start();
    app.push(app.image("3").crashingOnceExists("/crash"));
    hooks("after-update: {exec: [sh, -c, 'echo >/crash; sleep 86400']}");
    update();

    assertThatImage(update()).failedWith("unhealthy", "rolled back", "quarantined");

    assertOnlyWebRuns("1");
  }

  @Test
  void withRollbackOffAFailureAfterTheMigrationLeavesNoOtherWorkloadStopped() {
    start("--env=FAIL=1");
    run("worker", "--restart=always");
    app.push(app.image("3").exitingIfSet("FAIL"));
    hooks("before-start: {run: ['true']}");

    assertThatImage(update("--no-rollback")).failedWith("unhealthy", "web exited");

    assertThat(engine.versionServedBy("worker")).isEqualTo("3");
    assertThat(engine.container("worker").at("/HostConfig/RestartPolicy/Name").asText())
        .isEqualTo("always");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          after-update: {exec: [id], in: dv}  | run in "dv", but no container
          before-start: {exec: [id], in: web} | which the update stops
          after-rollback: {host: [/no/such]}  | is not a program on this host
          """)
  void aHookThatCannotRunIsRefusedBeforeAnythingChanges(String hook, String cause) {
    start();
    hooks(hook);
    ScriptedServer proxy = proxyEngine();

    assertThatImage(update().exits(4)).failedWith("config", cause);

    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);
  }

  @ParameterizedTest
  @CsvSource({"true, 2", ENDLESS + ", 1"})
  void afterAKillAMigrationThatHasEndedCountsAndOneThatHasNotFailsTheUpdate(
      String rest, String version) {
    start();
    hooks("before-start: {run: [sh, -c, 'echo migrate >>/data/log; %s']}".formatted(rest));
    ScriptedServer proxy = proxyEngine();
    agent.killedAt(
        proxy,
        request -> request.line().matches(START) && log().contains("stop 1"),
        true,
        updateCommand());
    awaitLog("start 1", "stop 1", "migrate");
    Lab.await("the migration ends or keeps running")
        .until(
            () ->
                rest.equals(ENDLESS)
                    || engine.docker("ps", "--quiet", "--filter=name=-hook-").isEmpty());

    Ran ran = update();

    awaitLog("start 1", "stop 1", "migrate", "start " + version);
    assertOnlyWebRuns(version);
    assertThat(ran.output().contains("was interrupted")).isEqualTo(version.equals("1"));
    assertThat(ran.output()).doesNotContain("is quarantined");
  }

  /** Runs version 1 as {@code web}, and pushes version 2. */
  private String start(String... options) {
    app.push(app.image("1").running(LOGGING));
    run(
        "web",
        Stream.concat(Stream.of("--volume=" + data + ":/data"), Stream.of(options))
            .toArray(String[]::new));
    awaitLog("start 1");
    app.push(app.image("2").running(LOGGING));
    return engine.containerId("web");
  }

  private void hooks(String yaml) {
    agent.settings("images:\n  " + app.latest() + ":\n    hooks:\n" + yaml.indent(6));
  }

  private List<String> log() {
    Path file = data.resolve("log");
    return Files.exists(file) ? Unchecked.get(() -> Files.readAllLines(file)) : List.of();
  }

  private void awaitLog(String... lines) {
    Lab.await("the log").untilAsserted(() -> assertThat(log()).containsExactly(lines));
  }
}
