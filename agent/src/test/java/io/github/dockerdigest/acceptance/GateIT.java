package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.WireRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import mockwebserver3.Dispatcher;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.RecordedRequest;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The gate passes good images however they start, and quarantines an image only on evidence. */
class GateIT extends RestartTest {
  private static final String SERVE =
      "mkdir -p /www/cgi-bin; cat /up >/www/cgi-bin/up; busybox chmod +x /www/cgi-bin/up; httpd -p"
          + " 8080 -h /www; "
          + TestImage.WAIT;
  private static final String PROBE = "--probe=http://:8080/cgi-bin/up";

  private final Path shared = Lab.directory("shared");
  private final Path outage = shared.resolve("outage");

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void aSlowStartPassesAsSoonAsItIsReadyWhateverTheInterval() {
    app.push(slowWithCheck("1", "'Interval':300000000000"));
    run("web");
    app.push(
        slowWithCheck(
            "2",
            "'Interval':300000000000,'StartPeriod':180000000000,'StartInterval':300000000000"));

    update("--settle=10m").exits(2);

    assertThat(read("web", "/ready")).isEqualTo("yes");
    assertThat(engine.container("web").at("/State/Health/Status").asText())
        .as("the engine has not run the check yet")
        .isEqualTo("starting");
  }

  @Test
  void aCheckThatKillsItsContainerIsLeftToTheEngine() {
    runFirstVersion();
    app.push(
        app.image("2")
            .running("trap 'exit 1' TERM; sleep 2 & wait; echo >/ready; " + TestImage.WAIT)
            .with(
                "{'Healthcheck':{'Test':['CMD-SHELL','test -e /ready || kill"
                    + " 1'],'Interval':5000000000}}"));

    update().exits(2);
  }

  @Test
  void aHealthTimeoutShorterThanTheStartPeriodIsRefusedBeforeThePull() {
    runFirstVersion();
    app.push(slowWithCheck("2", "'StartPeriod':180000000000"));
    ScriptedServer proxy = proxyEngine();

    assertThatImage(update("--health-timeout=60s").exits(4))
        .failedWith("config", "health-timeout is 1m", "start period of 3m", "set it to 6m");

    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void anImageThatAnswers500FailsItsProbeAndOnlyTheHistoryHasTheAnswer() throws IOException {
    app.push(answering("1", "200 OK"));
    engine.run("web", app.latest());
    app.push(answering("2", "500 Broken"));

    assertThatImage(update(PROBE, "--health-timeout=5s").exits(4))
        .failedWith("unhealthy", "probe", "HTTP 500", "rolled back", "quarantined");

    assertOnlyWebRuns("1");
    assertThat(agent.json("history").json().at("/events/0/log_lines").toString())
        .contains("probe: secret of 2");
    assertThat(agent.run("history").stdout()).contains("  | probe: secret of 2");
    assertThat(Files.getPosixFilePermissions(agent.stateDirectory().resolve("history.json")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(agent.stateDirectory().resolve("fact.json")).content().doesNotContain("secret");
    app.push(answering("3", "302 Found\\r\\nLocation: http://127.0.0.1:1/"));
    update(PROBE, "--settle=10m").exits(2);
  }

  @Test
  void eachContainerHasTheProbeOfItsOwnLabel() {
    app.push(answering("1", "200 OK").withFile("ready", ""));
    engine.run("web", app.latest(), "--label=docker-digest.probe=tcp://:8080");
    run("worker", "--label=docker-digest.probe={exec: [cat, /ready]}");
    app.push(app.image("2").withFile("ready", ""));
    assertThatImage(update("--health-timeout=4s").exits(4))
        .failedWith("unhealthy", "web did not pass its probe", "quarantined");
    app.push(answering("3", "200 OK"));
    assertThatImage(update("--health-timeout=4s").exits(4))
        .failedWith("unhealthy", "worker did not pass its probe", "exit status 1", "quarantined");
    app.push(answering("4", "200 OK").withFile("ready", ""));

    update("--settle=10m").exits(2);
  }

  @Test
  void anHttpsProbeAcceptsAnyCertificate() throws IOException {
    runFirstVersion();
    MockWebServer server = closeLater(new MockWebServer());
    HeldCertificate certificate = new HeldCertificate.Builder().commonName("other").build();
    server.useHttps(
        new HandshakeCertificates.Builder()
            .heldCertificate(certificate)
            .build()
            .sslSocketFactory());
    server.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            return new MockResponse.Builder()
                .code(request.getTarget().equals("/up?full") ? 204 : 404)
                .build();
          }
        });
    server.start(InetAddress.getLoopbackAddress(), 0);
    app.push(app.image("2"));

    update("--probe=https://127.0.0.1:" + server.getPort() + "/up?full", "--settle=10m").exits(2);

    assertThat(server.getRequestCount()).isPositive();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"tcp://:8080 | no address", "{exec: [/missing]} | could not start its command"})
  void aProbeThatCannotBeMadeDoesNotFail(String probe, String why) {
    runFirstVersion();
    app.push(app.image("2"));

    assertThat(update("--probe=" + probe).exits(2).stderr())
        .contains("could not probe container web", why);

    assertThatImage(update().exits(0)).is("current");
  }

  @Test
  void aWrongProbeIsAnErrorThatNamesTheKeyWhereverItIsWritten() {
    runFirstVersion("--label=docker-digest.probe=8080");
    app.push(app.image("2"));

    assertThatImage(update().exits(4))
        .failedWith("config", "docker-digest.probe", "http://:8080/healthz");
    assertThat(agent.run("sync", "--probation=10").exits(1).stderr())
        .contains("--probation", "10m");
    agent
        .api()
        .plan("{'image':'%s','probe':{'exec':'true'}}", app.latest())
        .is("fail")
        .says("probe", "{exec: [pg_isready, -q]}");
    agent.settings("images:\n  app:1:\n    probe:\n      exec: true\n");
    assertThat(agent.run("sync").stderr()).contains("line 3: probe", "{exec: [pg_isready, -q]}");
    assertOnlyWebRuns("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--restart=no", "--rm"})
  void ifOldAndNewBothFailNothingIsQuarantinedAndRunsFailUntilItIsStartedAgain(String option)
      throws IOException {
    app.push(needingDatabase("1"));
    run("web", option, "--volume=" + shared + ":/shared");
    app.push(needingDatabase("2"));
    afterFirst(proxyEngine(), STOP, () -> Lab.write(outage, ""));

    assertThatImage(update().exits(4))
        .is("held", "retry")
        .failedWith("unhealthy", "the rollback failed", "may not be the cause");
    assertThatImage(agent.json("check").exits(1))
        .is("held", "retry")
        .failedWith("unhealthy", "web is down");
    assertThatImage(update().exits(4)).failedWith("unhealthy", "did not come up again");
    assertThat(engine.containerNames()).containsExactly("web");
    Files.delete(outage);

    assertThat(update().exits(2).image().path("changes").toString()).contains("started web");

    assertOnlyWebRuns("1");
    assertThatImage(assertQuiet()).is("held", "retry");
    agent.run("unquarantine", app.latest()).succeeds();
    update().exits(2);
    assertOnlyWebRuns("2");
  }

  @Test
  void aContainerThatWasUnhealthyBeforeDoesNotHoldBackItsSibling() {
    String check = "test -z \"$SICK\"";
    app.push(app.image("1").healthyIf(check));
    run("sick", "--env=SICK=1");
    run("well");
    awaitHealth("sick", "unhealthy");
    app.push(app.image("2").healthyIf(check));

    assertThatImage(update().exits(2)).is("current");

    assertThat(List.of("sick", "well")).extracting(engine::versionServedBy).containsOnly("2");
    engine.docker("rm", "--force", "well");
    awaitHealth("sick", "unhealthy");
    app.push(app.image("3").healthyIf(check));
    assertThatImage(update().exits(4))
        .is("held", "retry")
        .failedWith("unhealthy", "failing before", "; rolled back");
    assertThatImage(assertQuiet()).is("held", "retry");
  }

  @Test
  void aPortThatIsTakenForAMomentQuarantinesNothing() {
    runFirstVersion();
    app.push(app.image("2"));
    AtomicBoolean first = new AtomicBoolean(true);
    proxyEngine()
        .on(
            request -> request.line().matches(START) && first.getAndSet(false),
            request ->
                ScriptedEngine.error(500, "Bind for 0.0.0.0:80 failed: port is already allocated"));

    assertThatImage(update().exits(4))
        .failedWith("unhealthy", "port is already allocated", "; rolled back");

    assertOnlyWebRuns("1");
    assertThatImage(assertQuiet()).is("held", "retry");
  }

  private void awaitHealth(String container, String status) {
    Lab.await(status)
        .until(
            () -> engine.container(container).at("/State/Health/Status").asText().equals(status));
  }

  private TestImage slowWithCheck(String version, String timing) {
    return app.image(version)
        .running("sleep 2; echo yes >/ready; " + TestImage.WAIT)
        .with("{'Healthcheck':{'Test':['CMD-SHELL','test -e /ready']," + timing + "}}");
  }

  private TestImage answering(String version, String status) {
    return app.image(version)
        .running(SERVE)
        .withFile(
            "up",
            "#!/bin/sh\nprintf 'HTTP/1.0 %s\\r\\n\\r\\nsecret of %s'\n".formatted(status, version));
  }

  private TestImage needingDatabase(String version) {
    return app.image(version)
        .running("test ! -e /shared/outage || exit 3; " + TestImage.WAIT)
        .healthyIf("test ! -e /shared/outage");
  }
}
