package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.spec.Approval;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.Intervention;
import io.github.dockerdigest.spec.Window;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HoldsTest {
  private static final ZonedDateTime START = ZonedDateTime.parse("2026-06-01T12:00Z");

  private final List<ImageVersion> quarantine = new ArrayList<>();
  private List<Candidate> candidates = List.of();
  private ImageVersion deployed = version(0);
  private Duration minAge = Duration.ofMinutes(60);
  private Window window = Window.ALWAYS;

  @Test
  void newContentWaitsFromWhenItWasFirstSeen() {
    assertThat(see(version(1), 0).reason()).isEqualTo(Reason.MIN_AGE);
    assertThat(see(version(1), 59).detail()).endsWith("too young until 2026-06-01T13:00:00Z");
    assertThat(see(version(1), 60).target()).isEqualTo(version(1));
  }

  @Test
  void aNewAttestationDoesNotStartTheWaitAgain() {
    ImageVersion attested = new ImageVersion(Digest.of("attested"), version(1).content());
    see(version(1), 0);

    assertThat(see(attested, 60).target()).isEqualTo(attested);
  }

  @Test
  void withdrawnContentIsNeverDeployed() {
    see(version(1), 0);
    see(version(2), 10);
    see(version(1), 20);
    deployed = see(version(1), 60).target();

    assertThat(see(version(3), 90).reason()).isEqualTo(Reason.MIN_AGE);
  }

  @Test
  void aTagThatMovesEveryMinuteIsNeitherStarvedNorRushedNorTakenBack() {
    minAge = Duration.ofMinutes(300);
    int newest = 0;
    for (int minute = 1; minute <= 1000; minute++) {
      ImageVersion target = see(version(minute), minute).target();
      if (target != null) {
        int number = Integer.parseInt(target.content().version());
        assertThat(number).isGreaterThan(newest).isLessThanOrEqualTo(minute - 300);
        newest = number;
        deployed = target;
      }
      assertThat(candidates).hasSizeLessThanOrEqualTo(Candidates.LIMIT);
    }
    assertThat(newest).isGreaterThan(680);
  }

  @Test
  void quarantineHoldsUntilTheTagMovesOnAndNothingOlderGoesOutInstead() {
    see(version(1), 0);
    see(version(2), 10);
    quarantine.add(version(2));

    assertThat(see(version(2), 100).reason()).isEqualTo(Reason.QUARANTINED);
    assertThat(see(version(3), 110).reason()).isEqualTo(Reason.MIN_AGE);
    assertThat(see(version(3), 170).target()).isEqualTo(version(3));
  }

  @Test
  void aClockThatWasSetBackDoesNotHoldContentForLonger() {
    see(version(1), 10_000);
    see(version(1), 0);

    assertThat(see(version(1), 60).target()).isEqualTo(version(1));
  }

  @Test
  void theWindowHoldsPullsAndRestartsButNotAnEnsuredDigest() {
    minAge = Duration.ZERO;
    window = Window.parse("13:00-14:00");

    assertThat(see(version(1), 0).reason()).isEqualTo(Reason.WINDOW);
    assertThat(see(version(1), 60).target()).isEqualTo(version(1));
    assertThat(holds(Ensure.LATEST, 0).onRestart(version(1))).isPresent();
    assertThat(holds(Ensure.parse(version(1).digest().toString()), 0).onRestart(version(1)))
        .isEmpty();
  }

  @Test
  void splaySpreadsAFleetAndIsFixedForEachHost() {
    Function<String, Duration> minAgeOn =
        host -> Holds.splay(Duration.ofHours(4), host).plusHours(1);

    assertThat(minAgeOn.apply("web1")).isEqualTo(minAgeOn.apply("web1"));
    assertThat(
            IntStream.range(0, 100)
                .mapToObj(host -> minAgeOn.apply("web" + host).toHours())
                .distinct())
        .containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
  }

  private Decision see(ImageVersion latest, int minute) {
    Holds holds = holds(Ensure.LATEST, minute);
    candidates =
        Candidates.after(
            new TagState.Waiting(deployed.content(), candidates),
            deployed.content(),
            latest,
            holds);
    return holds.decide(deployed.content(), candidates);
  }

  private Holds holds(Ensure ensure, int minute) {
    return new Holds(
        ensure,
        false,
        minAge,
        window,
        null,
        Approval.AUTO,
        quarantine,
        List.of(),
        Retry.NONE,
        Constraints.of(ManualControls.NONE, Intervention.NONE),
        START.plusMinutes(minute));
  }

  private static ImageVersion version(int version) {
    Digest config = Digest.of("config " + version);
    return new ImageVersion(
        Digest.of("index " + version),
        new Content(config, config, Platform.parse("linux/amd64"), "" + version));
  }
}
