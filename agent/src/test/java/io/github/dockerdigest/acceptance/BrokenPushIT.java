package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireResponse;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whatever is wrong with a new version, it is never resolved or tagged, and the old one stays. */
class BrokenPushIT extends LabTest {
  private final TestImage next = app.image("2");
  private final TestIndex index = TestIndex.of(next).attested("b");

  @BeforeEach
  void pullOneVersionAndPushTheNext() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    app.push(index);
  }

  @OnBothStores
  void anIndexWhoseManifestIsGoneIsNotPullable() {
    app.deleteManifest(next);
    assertRefused("not_pullable");
  }

  @OnBothStores
  void anImageWhoseLayerIsGoneIsNotPullableUntilItIsPushedAgain() {
    app.deleteBlob(next.topLayer());
    assertRefused("not_pullable");

    app.push(index);
    assertNextRunUpdates();
  }

  @Test
  void anImageWhoseConfigIsGoneIsNotPullable() {
    app.deleteBlob(next.config());
    assertRefused("not_pullable");
  }

  @Test
  void aLayerThatVanishesAfterACheckIsNoticed() {
    agent.run("resolve", app.latest()).succeeds();
    app.deleteBlob(next.topLayer());

    assertThat(agent.run("resolve", app.latest()).exits(1).stdout()).isEmpty();
  }

  @OnBothStores
  void anIndexThatDoesNotMatchItsDigestIsABadResponse() {
    app.corrupt(index.manifest());
    assertRefused("bad_response");
  }

  @Test
  void aManifestThatDoesNotMatchItsDigestIsABadResponse() {
    app.corrupt(next.manifest());
    assertRefused("bad_response");
  }

  @Test
  void aConfigThatDoesNotMatchItsDigestIsABadResponse() {
    app.corrupt(next.config());
    assertThatImage(assertSyncFails()).is("unknown").failedWith("bad_response");
  }

  @OnBothStores
  void anErrorInsideThePullsSuccessfulResponseIsAFailure() {
    String layer = "GET .*/blobs/" + next.topLayer().digest();
    app.front().on(layer, request -> WireResponse.of(404));
    AtomicInteger pullStatus = new AtomicInteger();
    proxyEngine()
        .on(
            "POST /images/create.*",
            request -> {
              WireResponse response = engine.send(request);
              pullStatus.set(response.status());
              return response;
            });

    assertSyncFails();

    assertThat(pullStatus).hasValue(200);
    app.front().clearScript();
    assertNextRunUpdates();
  }

  @Test
  void aLayerThatArrivesShortIsAFailure() {
    app.front()
        .on(
            "GET .*/blobs/" + next.topLayer().digest(),
            request -> WireResponse.of(200).withBody("half"));
    assertSyncFails();
  }

  @Test
  void aPullThatDeliversNothingIsAFailure() {
    proxyEngine()
        .on("POST /images/create.*", request -> WireResponse.json(200, Map.of("status", "Done")));
    assertSyncFails();
  }

  @OnBothStores
  void aRegistryThatIsDownLeavesTheStatusUnknown() {
    app.close();
    agent.settings("timeout: 1s\n");
    assertRefused("unreachable");
  }

  private void assertRefused(String kind) {
    assertThatImage(agent.json("check", app.latest()).exits(1)).is("unknown").failedWith(kind);
    assertThat(agent.run("resolve", app.latest()).exits(1).stdout()).isEmpty();
    assertThatImage(assertSyncFails()).failedWith(kind);
  }

  private Ran assertSyncFails() {
    Ran ran = agent.json("sync", "--detailed-exitcodes", app.latest()).exits(4);
    assertThat(ran.image().at("/error/message").asText()).contains(app.path());
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    return ran;
  }

  private void assertNextRunUpdates() {
    agent.run("sync", "--detailed-exitcodes", app.latest()).exits(2);
    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
  }
}
