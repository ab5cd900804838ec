package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code --min-age}, {@code --window} and flapping tags, on the test's clock. */
class HoldingBackIT extends RestartTest {
  private static final Instant FRIDAY_NOON = Instant.parse("2027-01-08T12:00:00Z");
  private static final String FRIDAY_NIGHT = "--window=Fri 23:00-01:00 UTC";

  @BeforeEach
  void startTheClock() {
    agent.at(FRIDAY_NOON);
  }

  @Test
  void aRevertThatIsNotDeployedCostsOneRequestInLaterRuns() {
    TestImage first = app.push(app.image("1"));
    agent.run("sync", app.latest()).succeeds();
    TestImage second = app.push(app.image("2"));
    agent.run("sync", app.latest()).succeeds();
    app.push(TestIndex.of(second).attested("later"));
    engine.docker("pull", app.latest());
    agent.run("check", app.latest()).succeeds();

    for (TestImage earlier : List.of(second, first)) {
      app.push(earlier);
      agent.run("check", app.latest()).succeeds();

      assertThat(app.requestsDuring(() -> agent.run("check", app.latest()).succeeds()))
          .containsExactly("HEAD manifests/latest");
    }
  }

  @Test
  void theMinimumAgeCountsFromTheFirstSightOfTheContent() {
    runFirstVersion();
    app.push(TestIndex.of(app.image("2")).attested("a"));
    assertThatImage(agent.json("check", "--min-age=2h")).is("held", "min_age");

    app.push(TestIndex.of(app.image("2")).attested("b"));
    afterMinutes(119);
    assertThatImage(assertQuiet("--min-age=2h")).is("held", "min_age");

    afterMinutes(120);
    update("--min-age=2h").exits(2);
    assertOnlyWebRuns("2");
  }

  @OnBothStores
  void aTagThatMovesOftenIsNotStarved() {
    runFirstVersion();
    for (int hour = 0; hour < 2; hour++) {
      app.push(app.image("from hour " + hour));
      afterMinutes(60 * hour);
      assertQuiet("--min-age=2h");
    }
    app.push(app.image("from hour 2"));
    afterMinutes(120);

    update("--min-age=2h").exits(2);

    assertOnlyWebRuns("from hour 0");
    assertThatImage(assertQuiet("--min-age=2h")).is("held", "min_age");
  }

  @Test
  void theWindowHoldsAPullAndARestartAndReachesPastMidnight() {
    runFirstVersion();
    app.push(app.image("2"));
    assertThatImage(assertQuiet(FRIDAY_NIGHT)).is("held", "window");
    engine.docker("pull", app.latest());
    assertThatImage(assertQuiet(FRIDAY_NIGHT))
        .is("held", "window")
        .hasContainers(Map.of("web", true));

    agent.at(Instant.parse("2027-01-09T00:30:00Z"));

    update(FRIDAY_NIGHT).exits(2);
    assertOnlyWebRuns("2");
  }

  @Test
  void nothingHoldsBackAMissingImage() {
    app.push(app.image("1"));

    update("--min-age=2h", FRIDAY_NIGHT).exits(2);

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }

  @Test
  void aResourcesHoldBindsTheCommandLineAndADigestBeatsIt() {
    runFirstVersion();
    TestImage next = app.push(app.image("2"));
    String resource = "{'image':'%s','containers':['web'],'min_age':'2h','ensure':'%s'}";
    agent.api().converge(resource, app.latest(), "latest").is("in_sync");
    assertThatImage(assertQuiet()).is("held", "min_age");

    agent.api().converge(resource, app.latest(), next.digest()).is("change");

    assertOnlyWebRuns("2");
  }

  @Test
  void aStaleReplicaMovesNothingBackAndOnlyARepeatedRevertWaits() {
    runFirstVersion();
    TestImage first = app.image("1");
    TestImage second = app.push(app.image("2"));
    update().exits(2);

    app.answerStale(first, 4);
    assertThatImage(assertQuiet()).is("held", "flapping").has("remote_digest", second.digest());
    agent.api().converge("{'image':'%s','containers':['web']}", app.latest()).is("in_sync");
    app.front().clearScript();
    assertThat(app.agentRequestsDuring(this::assertQuiet)).containsExactly("HEAD manifests/latest");

    app.push(first);
    assertThatImage(agent.json("check")).is("outdated");
    update().exits(2);
    assertOnlyWebRuns("1");
    app.push(second);
    update().exits(2);

    app.push(first);
    assertThatImage(assertQuiet()).is("held", "flapping").explains("until 2027-01-08T13:00:00Z");
    afterMinutes(60);
    assertThatImage(agent.json("check")).is("outdated").has("remote_digest", first.digest());
  }

  @Test
  void aHoldDeploysNoImageThatWasOnlySeenAndIsWithdrawn() {
    runFirstVersion();
    for (String version : List.of("2", "1", "2")) {
      app.push(app.image(version));
      agent.run("check");
    }
    app.push(app.image("1"));

    assertThatImage(assertQuiet()).is("current");
    assertOnlyWebRuns("1");
  }

  @OnBothStores
  void withNoHistoryTheCreationTimeShowsThatAReplicaIsStale() {
    TestImage old = app.push(app.image("1").createdOn("2025-01-01"));
    app.push(app.image("2"));
    engine.docker("pull", app.latest());
    app.answerStale(old, 4);

    assertThatImage(assertQuiet()).is("held", "flapping");
  }

  private void afterMinutes(int minutes) {
    agent.at(FRIDAY_NOON.plus(Duration.ofMinutes(minutes)));
  }
}
