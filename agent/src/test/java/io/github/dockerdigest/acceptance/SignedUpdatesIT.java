package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Cosign;
import io.github.dockerdigest.lab.Cosign.Format;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With {@code verify}, no path of the reconciler deploys what the real cosign has not signed. */
class SignedUpdatesIT extends RestartTest {
  private static final Cosign KEY = Cosign.newKey("shop");
  private static final Cosign OTHER = Cosign.newKey("other");

  @ParameterizedTest
  @CsvSource({"CLASSIC, SIG_TAG", "CONTAINERD, BUNDLE"})
  void contentIsHeldUntilItsSignatureArrives(ImageStore store, Format format) {
    use(store);
    String id = runFirstVersion();
    agent.settings(KEY.settings(app));
    assertThat(app.agentRequestsDuring(this::assertQuiet)).containsExactly("HEAD manifests/latest");
    assertThatImage(assertQuiet()).is("current").explains("no valid signature is known");
    TestImage next = app.push(app.image("2"));
    assertThatImage(assertQuiet()).is("held", "unsigned");
    assertThat(engine.containerId("web")).isEqualTo(id);

    KEY.sign(app, next, format);
    assertThat(agent.run("plan", "--restart").stdout()).contains("signed by key shop.pub");
    update().exits(2);
    assertOnlyWebRuns("2");
    assertThat(agent.run("history").stdout()).contains("signed by key shop.pub");
    assertThat(
            app.agentRequestsDuring(
                () -> assertThatImage(assertQuiet()).explains("signed by key shop.pub")))
        .containsExactly("HEAD manifests/latest");
  }

  @Test
  void aMissingImageFailsAlsoIfDockerRunWouldPullIt() {
    TestImage image = app.push(app.image("1"));
    agent.settings(KEY.settings(app));

    assertThatImage(update().exits(4)).is("missing").failedWith("unverified");
    for (String attributes :
        List.of("'discovered':true", "'ensure':'present'", "'ensure':'" + image.digest() + "'")) {
      agent
          .api()
          .converge("{'image':'" + app.latest() + "'," + attributes + "}")
          .is("fail")
          .says("cannot verify");
    }
    assertThat(engine.hasImage(app.at(image))).isFalse();

    KEY.sign(app, image, Format.BUNDLE);
    agent.api().converge("{'image':'%s','discovered':true}", app.latest()).is("change");
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }

  @Test
  void contentPulledByHandOrSignedByARemovedKeyStartsNothingAndARollbackAlwaysWorks() {
    TestImage first = app.push(app.image("1"));
    run("web");
    agent.settings(OTHER.settings(app));
    OTHER.sign(app, app.push(app.image("2")), Format.SIG_TAG);
    agent.run("sync", app.latest()).succeeds();

    agent.settings(KEY.settings(app));
    assertThatImage(assertQuiet()).is("held", "unsigned");

    TestImage byHand = app.push(app.image("3"));
    engine.docker("pull", app.latest());
    assertThatImage(assertQuiet()).is("held", "unsigned");
    assertOnlyWebRuns("1");

    KEY.sign(app, byHand, Format.SIG_TAG);
    update().exits(2);
    agent
        .api()
        .converge("{'image':'%s','containers':['web'],'ensure':'%s'}", app.latest(), first.digest())
        .is("change");
    assertOnlyWebRuns("1");
  }

  @Test
  void contentPulledByHandWhileNothingRunsIsNotWhatARollbackReturnsTo() {
    agent.settings(KEY.settings(app));
    KEY.sign(app, app.push(app.image("1")), Format.SIG_TAG);
    update().exits(2);
    TestImage byHand = app.push(app.image("2"));
    engine.docker("pull", app.latest());
    KEY.sign(app, app.push(app.image("3")), Format.SIG_TAG);
    update().exits(2);
    run("web");

    assertThat(agent.run("rollback", "--to=" + byHand.digest(), app.latest()).output())
        .contains("is not in the history");
    agent.run("rollback", app.latest()).succeeds();

    assertOnlyWebRuns("1");
  }

  @Test
  void signedContentPulledByHandIsKeptAndUnsignedContentThatARollbackReplacedStaysOut() {
    agent.settings(KEY.settings(app));
    KEY.sign(app, app.push(app.image("1")), Format.SIG_TAG);
    engine.docker("pull", app.latest());
    KEY.sign(app, app.push(app.image("2")), Format.SIG_TAG);
    update().exits(2);
    agent.run("rollback", app.latest()).succeeds();
    run("web");
    TestImage byHand = app.push(app.image("3"));
    engine.docker("pull", app.latest());
    assertThatImage(agent.json("rollback", app.latest()).succeeds()).is("held", "quarantined");
    agent.run("unquarantine", app.latest()).succeeds();

    assertThat(agent.run("rollback", "--to=" + byHand.digest(), app.latest()).output())
        .contains("cannot verify");
    assertOnlyWebRuns("1");
  }

  @Test
  void aRollbackToContentThatWasOnlyPulledNeedsItsSignature() {
    runFirstVersion();
    TestImage pulled = app.push(app.image("2"));
    agent.run("sync", app.latest()).succeeds();
    agent.settings(KEY.settings(app));
    KEY.sign(app, app.push(app.image("3")), Format.SIG_TAG);
    update().exits(2);
    String[] rollback = {"rollback", "--to=" + pulled.digest(), app.latest()};

    assertThatImage(agent.json(rollback).exits(1)).failedWith("unverified");
    assertOnlyWebRuns("3");

    KEY.sign(app, pulled, Format.SIG_TAG);
    agent.run(rollback).succeeds();
    assertOnlyWebRuns("2");
  }

  @Test
  void whatRanBeforeTheRuleCanBeDeclaredAgainAlsoIfPuppetNamesNoContainer() {
    TestImage first = app.push(app.image("1"));
    run("web");
    agent.settings(KEY.settings(app));
    KEY.sign(app, app.push(app.image("2")), Format.SIG_TAG);
    agent.api().converge("{'image':'%s'}", app.latest()).is("change");
    update().exits(2);
    engine.prune(true);

    agent
        .api()
        .converge("{'image':'%s','containers':['web'],'ensure':'%s'}", app.latest(), first.digest())
        .is("change");

    assertOnlyWebRuns("1");
  }

  @Test
  void theRollbackOfAGroupKeepsNothingThatWasPulledByHand() {
    TestRepository other = repository();
    runFirstVersion();
    other.push(other.image("1"));
    engine.run("worker", other.latest(), "--network=none");
    agent.settings(
        KEY.settings(other)
            + "groups: {shop: {images: ['%s', '%s']}}".formatted(app.latest(), other.latest()));
    app.push(app.image("2"));
    KEY.sign(other, other.push(other.image("2")), Format.SIG_TAG);
    update().exits(2);
    TestImage byHand = other.push(other.image("3"));
    engine.docker("pull", other.latest());

    agent.run("rollback", app.latest()).succeeds();

    assertThat(agent.run("rollback", "--to=" + byHand.digest(), other.latest()).output())
        .contains("is not in the history");
    assertThat(engine.versionServedBy("worker")).isEqualTo("1");
  }

  @Test
  void anUnreadableKeyIsAnErrorThatBlocksNoRollback() {
    runFirstVersion();
    app.push(app.image("2"));
    update().exits(2);
    agent.settings("verify: {'%s/*': {keys: [/missing.pub]}}".formatted(app.name()));
    assertThat(assertQuiet().output()).contains("does not match " + app.name());
    agent.settings("verify: {'%s': {keys: [/missing.pub]}}".formatted(app.name()));
    assertThatImage(agent.json("check").exits(1)).failedWith("config", "/missing.pub");
    app.push(app.image("3"));

    assertThatImage(update().exits(4)).failedWith("config", "verify", "/missing.pub");
    agent.api().converge("{'image':'%s','containers':['web']}", app.latest()).is("fail");

    agent.run("rollback", app.latest()).succeeds();
    assertOnlyWebRuns("1");
  }

  @ParameterizedTest
  @CsvSource({"POST /containers/create.*, true, 1", STOP + ", true, 1", STOP + ", false, 2"})
  void anInterruptedUpdateIsUndoneIfItsKeyIsRemovedUnlessThereIsNoWayBack(
      String killedAfter, boolean rollback, String version) {
    runFirstVersion();
    TestImage next = OTHER.sign(app, app.push(app.image("2")), Format.SIG_TAG);
    String policy = "rollback: " + rollback;
    agent.settings(OTHER.settings(app) + policy);
    agent.killedAt(proxyEngine(), call -> call.line().matches(killedAfter), true, updateCommand());

    agent.settings(KEY.settings(app) + policy);
    assertThat(update().output().contains("cannot verify")).isEqualTo(rollback);
    assertOnlyWebRuns(version);
    assertThat(engine.versionOf(app.latest())).isEqualTo(version);

    KEY.sign(app, next, Format.SIG_TAG);
    update();
    assertOnlyWebRuns("2");
  }

  @Test
  void anUnsignedNewerTagIsPassedOver() {
    app.push("1.0", app.image("1.0"));
    engine.run("web", app.tag("1.0"), "--network=none");
    KEY.sign(app, app.push("1.1", app.image("1.1")), Format.BUNDLE);
    app.push("1.2", app.image("1.2"));
    agent.settings(KEY.settings(app));

    agent.run("sync", "--restart", "--track=minor").succeeds();

    assertOnlyWebRuns("1.1");
  }

  @ParameterizedTest
  @CsvSource({"unsigned", "quarantined"})
  void whatIsDownIsStartedAgainOnWhatItRanAndNotOnContentPulledByHand(String hold)
      throws IOException {
    Path outage = Lab.directory("shared").resolve("outage");
    String script = "test ! -e /shared/outage || exit 3; " + TestImage.WAIT;
    app.push(app.image("1").running(script));
    run("web", "--rm", "--volume=" + outage.getParent() + ":/shared");
    if (hold.equals("quarantined")) {
      app.push(app.image("3"));
      update().exits(2);
      agent.run("rollback", app.latest()).succeeds();
    }
    app.push(app.image("2").running(script));
    afterFirst(proxyEngine(), STOP, () -> Lab.write(outage, ""));
    update("--settle=1s").exits(4);
    engine.docker("start", "web");
    Lab.await("the engine has removed it").until(() -> engine.containerNames().isEmpty());
    Files.delete(outage);
    agent.settings(hold.equals("unsigned") ? KEY.settings(app) : "");
    app.push(app.image("3"));
    engine.docker("pull", app.latest());

    assertThatImage(update().exits(2)).is("held", hold);

    assertOnlyWebRuns("1");
  }
}
