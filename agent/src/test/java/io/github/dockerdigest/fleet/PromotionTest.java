package io.github.dockerdigest.fleet;

import static io.github.dockerdigest.fleet.SampleNode.digest;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Digest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** It is minute 1000, the soak is 60 minutes, and facts count for 120. */
class PromotionTest {
  private static final Duration SOAK = Duration.ofMinutes(60);

  private final List<SampleNode> canaries = new ArrayList<>();
  private final Map<Digest, Integer> digestCounts = new HashMap<>();
  private final SampleNode web = new SampleNode("web").assigned("1");
  private final SampleNode newNode = new SampleNode("newcomer");
  private int quorum = 1;

  @Test
  void aCanaryFollowsTheTag() {
    assertThat(stageOf(canary().runs("2", 990))).isEqualTo(Stage.canary(SOAK));
  }

  @Test
  void otherNodesUpdateAfterTheSoak() {
    SampleNode canary = canary().ran("1", 0, 930).runs("2", 940).reportedAt(999);
    assertGets(web, "1");

    canary.reportedAt(1000);
    assertGets(web, "2");
  }

  @Test
  void aSoakStillCountsWhenTheTagHasMovedOn() {
    canary().ran("2", 900, 990).runs("3", 990);

    assertGets(web, "2");
    assertGets(newNode, "2");
  }

  @Test
  void promotionNeedsAQuorum() {
    quorum = 2;
    canary().runs("2", 900);
    canary().runs("2", 990);
    assertGets(web, "1");

    canary().runs("2", 930);
    assertGets(web, "2");
  }

  @Test
  void anUnhealthyCanaryDoesNotCount() {
    canary().runs("2", 900).unhealthy();

    assertGets(web, "1");
  }

  @Test
  void aCanaryWithStaleFactsDoesNotCountAndCausesAWarning() {
    canary().runs("2", 100).reportedAt(879);

    assertGets(web, "1");
    assertThat(promotion(web).warnings()).singleElement().asString().contains("a quorum of 1");
  }

  @Test
  void oneQuarantineStopsTheRolloutEvenIfItsCanaryStopsReporting() {
    canary().ran("1", 0, 100).runs("2", 100);
    SampleNode rolledBack = canary().runs("1", 0).quarantined("2");
    assertGets(web, "1");
    assertGets(newNode, "1");

    rolledBack.reportedAt(200);
    assertGets(web, "1");
  }

  @Test
  void aLateQuarantineDowngradesNoNodeButStopsPendingUpdates() {
    canary().ran("1", 0, 100).runs("2", 100);
    canary().runs("1", 0).quarantined("2");
    SampleNode pending =
        new SampleNode("slow")
            .has("1")
            .with("pinned_digest", digest("2").toString())
            .with("status", "outdated");

    assertGets(new SampleNode("early").assigned("2"), "2");
    assertGets(pending, "1");
  }

  @Test
  void aCanaryWithABrokenAgentBlocksPromotion() {
    canary().runs("2", 900);
    canary().broken();

    assertGets(web, "1");
    assertThat(promotion(web).warnings())
        .singleElement()
        .asString()
        .contains("canary1 is degraded");
  }

  @Test
  void aNodeThatRolledItBackIsNotGivenItAgain() {
    canary().runs("2", 900);
    SampleNode rolledBack =
        new SampleNode("hurt")
            .has("1")
            .with("pinned_digest", digest("2").toString())
            .quarantined("2");

    assertThat(stageOf(rolledBack)).isEqualTo(Stage.PRESENT);
  }

  @Test
  void theSoakMustPassOnEachCanaryPlatform() {
    canary().runs("2", 900).with("platform", "linux/amd64");
    canary().ran("1", 0, 990).runs("2", 990).with("platform", "linux/arm64");

    assertGets(web, "1");
  }

  @Test
  void aNewNodeGetsTheMostCommonDigestIfNoneIsPromoted() {
    canary().runs("3", 990);
    assertThat(stageOf(newNode)).isEqualTo(Stage.NO_CHANGE);

    digestCounts.putAll(Map.of(digest("1"), 2, digest("2"), 7));
    assertGets(newNode, "2");
  }

  @Test
  void aNodeWhoseAgentIsBrokenIsLeftAlone() {
    canary().runs("2", 900);

    assertThat(stageOf(web.broken())).isEqualTo(Stage.NO_CHANGE);
  }

  @Test
  void compilersAgreeWhateverTheOrderOfTheCanariesAndNeverPickWhatIsQuarantined() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      canaries.clear();
      quorum = 1 + random.nextInt(2);
      String bad = String.valueOf(2 + random.nextInt(4));
      for (int count = 0; count < 4; count++) {
        int change = 800 + 10 * random.nextInt(20);
        canary()
            .ran(String.valueOf(2 + random.nextInt(2)), 10 * random.nextInt(80), change)
            .runs(String.valueOf(4 + random.nextInt(2)), change);
      }
      canaries.get(0).quarantined(bad);
      Stage first = stageOf(web);
      Collections.shuffle(canaries, random);

      assertThat(stageOf(web)).isEqualTo(first).isNotEqualTo(Stage.at(digest(bad)));
    }
  }

  private SampleNode canary() {
    canaries.add(new SampleNode("canary" + canaries.size()));
    return canaries.get(canaries.size() - 1);
  }

  private void assertGets(SampleNode node, String version) {
    assertThat(stageOf(node)).isEqualTo(Stage.at(digest(version)));
  }

  private Stage stageOf(SampleNode node) {
    return promotion(node).decide(() -> digestCounts);
  }

  private Promotion promotion(SampleNode node) {
    Map<String, Node> nodes = new LinkedHashMap<>();
    canaries.forEach(canary -> nodes.put(canary.certname, canary.node()));
    return new Promotion(
        SampleNode.IMAGE,
        new RolloutPolicy("any", quorum, SOAK, Duration.ofMinutes(120)),
        new Canaries(nodes, SampleNode.minute(SampleNode.NOW)),
        node.node());
  }
}
