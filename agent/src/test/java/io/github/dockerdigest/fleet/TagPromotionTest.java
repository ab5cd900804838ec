package io.github.dockerdigest.fleet;

import static io.github.dockerdigest.fleet.SampleNode.digest;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** It is minute 1000, and the soak is 60 minutes. Each tag has the version of its name. */
class TagPromotionTest {
  private static final RolloutPolicy POLICY =
      new RolloutPolicy("any", 1, Duration.ofMinutes(60), Duration.ofMinutes(120));

  private final List<SampleNode> canaries = new ArrayList<>();
  private final SampleNode web = new SampleNode("web").tag("1.0").assigned("1.0");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # 1.9 from | 1.10 from | another canary has quarantined | promoted
          950 | 990 |      |
          900 | 990 |      | 1.9
          800 | 900 |      | 1.10
          800 | 900 | 1.10 | 1.9
          900 | 990 | 1.9  |
          """)
  void theHighestSoakedTagIsPromotedAndTheDeclaredTagKeepsItsDigest(
      int first, int second, @Nullable String bad, @Nullable String promoted) {
    canary()
        .leftTag("1.0")
        .ran("1.0", 0, first)
        .leftTag("1.9")
        .with("declared_tag", "1.0")
        .ran("1.9", first, second)
        .tag("1.10")
        .with("declared_tag", "1.0")
        .runs("1.10", second);
    if (bad != null) {
      canary().leftTag(bad).quarantined(bad);
    }

    Stage stage = stageOf(web, "1.0");

    assertThat(stage.ensure()).hasToString(digest("1.0").toString());
    assertThat(stage.promoted()).isEqualTo(promoted == null ? null : pinned(promoted));
  }

  @Test
  void aTagOfAnotherResourceIsNotPromoted() {
    canary().tag("1.1").runs("1.1", 0);

    assertThat(stageOf(web, "1.0")).isEqualTo(Stage.at(digest("1.0")));
  }

  @Test
  void aCanaryOnAnotherPlatformMustHaveMovedToo() {
    canary().tag("1.1").with("declared_tag", "1.0").with("platform", "linux/amd64").runs("1.1", 0);
    canary().tag("1.0").with("platform", "linux/arm64").runs("1.0", 0);

    assertThat(stageOf(web, "1.0").promoted()).isNull();
    assertThat(stageOf(web, "1.1")).isEqualTo(Stage.PRESENT);
  }

  @Test
  void aNodeThatHasMovedKeepsItsTagWithoutCanaries() {
    SampleNode moved =
        new SampleNode("moved").tag("1.1").with("declared_tag", "1.0").assigned("1.1");

    assertThat(stageOf(moved, "1.0")).isEqualTo(Stage.PRESENT.movingTo(pinned("1.1")));
    assertThat(promotion(moved, "1.0").isNewOnNode()).isFalse();
  }

  @Test
  void aNewTagInTheManifestWaitsForTheSoakAlthoughOtherNodesHaveIt() {
    SampleNode canary = canary().tag("1.1").runs("1.1", 940).reportedAt(999);
    assertThat(stageOf(web, "1.1")).isEqualTo(Stage.PRESENT);
    assertThat(stageOf(new SampleNode("newcomer"), "1.1")).isEqualTo(Stage.at(digest("common")));

    canary.reportedAt(1000);
    assertThat(stageOf(web, "1.1")).isEqualTo(Stage.at(digest("1.1")));
  }

  @Test
  void thePreviousTagsContentIsNoDigestOfTheNewTag() {
    Node held = new SampleNode("held").tag("1.1").has("1.0").with("running_tag", "1.0").node();

    assertThat(held.image(tag("1.1").toString()).assigned()).isEmpty();
  }

  @Test
  void anUnsignedDigestIsLeftOutOfAStageAndTheRestStays() {
    Stage stage = Stage.at(digest("fix")).movingTo(pinned("1.1"));
    TagPromotion tags = promotion(web, "1.0");
    SampleNode pruned =
        new SampleNode("pruned").tag("1.0").with("pinned_digest", digest("fix").toString());

    assertThat(tags.keepingOnly(stage, pinned("1.1")::equals))
        .isEqualTo(Stage.PRESENT.movingTo(pinned("1.1")));
    assertThat(tags.keepingOnly(stage, next -> next.tag().equals("1.0")))
        .isEqualTo(Stage.at(digest("fix")));
    assertThat(promotion(pruned, "1.0").keepingOnly(stage, any -> false))
        .isEqualTo(Stage.at(digest("fix")));
    assertThat(promotion(new SampleNode("new"), "1.0").keepingOnly(stage, any -> false))
        .isEqualTo(Stage.NO_CHANGE);
  }

  private SampleNode canary() {
    canaries.add(new SampleNode("canary" + canaries.size()));
    return canaries.get(canaries.size() - 1);
  }

  private Stage stageOf(SampleNode node, String declared) {
    Map<String, Node> nodes = new HashMap<>();
    canaries.forEach(canary -> nodes.put(canary.certname, canary.node()));
    return promotion(node, declared)
        .decide(
            new Canaries(nodes, SampleNode.minute(SampleNode.NOW)),
            () -> Map.of(digest("common"), 3));
  }

  private static TagPromotion promotion(SampleNode node, String declared) {
    return new TagPromotion(tag(declared), Set.of(tag(declared)), POLICY, node.node());
  }

  private static Reference tag(String tag) {
    return Reference.parse("app:" + tag);
  }

  private static Reference pinned(String tag) {
    return tag(tag).pinnedTo(digest(tag));
  }
}
