package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(2)
class SyncIT extends LabTest {
  @OnBothStores
  void changesSomethingOnlyAfterAPush() {
    app.push(TestIndex.of(app.image("1"), app.image("1").foreign()).attested("a"));
    assertThat(sync().exits(2).image().path("changes")).isNotEmpty();
    assertQuiet();

    TestIndex second = app.push(TestIndex.of(app.image("2"), app.image("2").foreign()));
    assertThatImage(sync().exits(2)).has("local_digest", second.digest());
    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
    assertQuiet();
  }

  @OnBothStores
  void followsDockerMediaTypesWithAndWithoutAList() {
    app.push(app.image("1").withDockerMediaTypes());
    sync().exits(2);
    assertQuiet();

    app.push(TestIndex.of(app.image("2").withDockerMediaTypes()));
    sync().exits(2);
    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
    assertQuiet();
  }

  @OnBothStores
  void aChangeOfRunSettingsAloneIsNewContent() {
    app.push(app.image("1"));
    sync().exits(2);

    app.push(app.image("1").with("{'WorkingDir':'/tmp'}"));

    sync().exits(2);
    assertThat(engine.image(app.latest()).at("/Config/WorkingDir").asText()).isEqualTo("/tmp");
  }

  @OnBothStores
  void followsATagThatMovesBack() {
    for (String version : List.of("1", "2", "1")) {
      app.push(app.image(version));
      sync().exits(2);
      assertThat(engine.versionOf(app.latest())).isEqualTo(version);
    }
    assertQuiet();
  }

  @OnBothStores
  void aDryRunPrintsThePlanAndChangesNothing() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();

    Ran dryRun = sync("--dry-run", "--tag=web:current").exits(2);

    assertThat(dryRun.image().path("changes").toString()).contains("pull", "web:current");
    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);
    sync().exits(2);
  }

  @OnBothStores
  void anotherLocalNameFollowsTheContent() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    sync("--tag=web:current").exits(2);
    sync("--tag=web:current").exits(0);

    app.push(app.image("2"));
    sync("--tag=web:current").exits(2);

    assertThat(engine.versionOf("web:current")).isEqualTo("2");
    sync("--tag=web:current").exits(0);
  }

  @OnBothStores
  void leavesContainersAloneUnlessAsked() {
    app.push(app.image("1"));
    String id = engine.run("web", app.latest());
    app.push(app.image("2"));

    assertThatImage(sync().exits(2)).hasContainers(Map.of("web", true));

    assertThat(engine.containerId("web")).isEqualTo(id);
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
    sync().exits(0);
  }

  @OnBothStores
  void aTagThatMovesBetweenCheckAndPullDeliversWhatWasChecked() {
    TestImage checked = app.push(app.image("checked"));
    proxyEngine()
        .on(
            "POST /images/create.*",
            request -> {
              app.push(app.image("later"));
              return engine.send(request);
            });

    assertThatImage(sync().exits(2)).has("local_digest", checked.digest());

    assertThat(engine.versionOf(app.latest())).isEqualTo("checked");
  }

  @OnBothStores
  void aMirrorThatServesAStaleTagCannotHideTheUpdate() {
    TestImage stale = app.push(app.image("1"));
    engine.docker("pull", app.latest());
    app.push(app.image("2"));
    app.front()
        .on(
            "GET .*/manifests/latest",
            request ->
                app.front()
                    .forward(
                        request.withTarget(request.target().replace("latest", stale.digest()))));

    sync().exits(2);

    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
    assertQuiet();
  }

  @OnBothStores
  void keepsToThePlatformOfTheLocalImage() {
    TestImage foreign = app.image("foreign 1").foreign();
    app.push(TestIndex.of(app.image("1"), foreign));
    assertThatImage(sync("--platform", foreign.platform()).exits(2))
        .has("platform", foreign.platform());

    app.push(TestIndex.of(app.image("2"), foreign));
    assertThatImage(sync().exits(0)).is("current", "same_content");

    app.push(TestIndex.of(app.image("2"), app.image("foreign 2").foreign()));
    assertThatImage(sync().exits(2)).has("platform", foreign.platform());
    assertThatImage(sync().exits(0)).has("platform", foreign.platform());
  }

  @OnBothStores
  void thePlatformOptionBeatsTheLocalImage() {
    TestImage foreign = app.image("1").foreign();
    app.push(TestIndex.of(app.image("1"), foreign));
    engine.docker("pull", "--platform", foreign.platform(), app.latest());

    sync("--platform", app.image("1").platform()).exits(2);

    sync("--platform", app.image("1").platform()).exits(0);
    engine.run("web", app.latest(), "--pull=never");
    assertThat(engine.image(app.latest()).path("Architecture").asText())
        .isEqualTo(TestImage.HOST_ARCHITECTURE);
  }

  @Test
  void anIndexWithoutThisPlatformNamesWhatItHas() {
    TestImage foreign = app.image("1").foreign();
    app.push(TestIndex.of(foreign).attested("a"));

    assertThatImage(sync().exits(4)).failedWith("no_platform", foreign.platform());

    assertThat(engine.hasImage(app.latest())).isFalse();
  }

  @Test
  void showsProgressOnATerminalOnly() {
    app.push(app.image("1"));
    assertThat(agent.run("sync", app.latest()).succeeds().output()).doesNotContain("\r", "\u001b");

    app.push(app.image("2"));
    Ran onTerminal = agent.onTerminal().json("sync", app.latest()).succeeds();

    assertThat(onTerminal.stderr()).contains("\r");
    assertThatImage(onTerminal).is("current");
  }

  private Ran sync(String... options) {
    List<String> command = new ArrayList<>(List.of("sync", app.name(), "--detailed-exitcodes"));
    command.addAll(List.of(options));
    return agent.json(command.toArray(String[]::new));
  }

  private void assertQuiet() {
    assertThat(
            app.requestsDuring(() -> assertThat(sync().exits(0).image().path("changes")).isEmpty()))
        .containsExactly("HEAD manifests/latest");
  }
}
