package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.Window;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HoldsTest {
  private static final ZonedDateTime START = ZonedDateTime.parse("2026-06-01T12:00Z");

  private final List<ImageVersion> quarantine = new ArrayList<>();
  private List<Candidate> sightings = List.of();
  private ImageVersion deployed = release(0);
  private Duration minAge = Duration.ofMinutes(60);
  private Window window = Window.ALWAYS;

  @Test
  void newContentWaitsFromWhenItWasFirstSeen() {
    assertThat(see(release(1), 0).reason()).isEqualTo(Reason.MIN_AGE);
    assertThat(see(release(1), 59).detail()).endsWith("too young until 2026-06-01T13:00:00Z");
    assertThat(see(release(1), 60).target()).isEqualTo(release(1));
  }

  @Test
  void aNewAttestationDoesNotStartTheWaitAgain() {
    ImageVersion attested = new ImageVersion(Digest.of("attested"), release(1).content());
    see(release(1), 0);

    assertThat(see(attested, 60).target()).isEqualTo(attested);
  }

  @Test
  void withdrawnContentIsNeverDeployed() {
    see(release(1), 0);
    see(release(2), 10);
    see(release(1), 20);
    deployed = see(release(1), 60).target();

    assertThat(see(release(3), 90).reason()).isEqualTo(Reason.MIN_AGE);
  }

  @Test
  void aTagThatMovesEveryMinuteIsNeitherStarvedNorRushedNorTakenBack() {
    minAge = Duration.ofMinutes(300);
    int newest = 0;
    for (int minute = 1; minute <= 1000; minute++) {
      ImageVersion target = see(release(minute), minute).target();
      if (target != null) {
        int version = Integer.parseInt(target.content().version());
        assertThat(version).isGreaterThan(newest).isLessThanOrEqualTo(minute - 300);
        newest = version;
        deployed = target;
      }
      assertThat(sightings).hasSizeLessThanOrEqualTo(Candidates.LIMIT);
    }
    assertThat(newest).isGreaterThan(680);
  }

  @Test
  void quarantineHoldsUntilTheTagMovesOnAndNothingOlderGoesOutInstead() {
    see(release(1), 0);
    see(release(2), 10);
    quarantine.add(release(2));

    assertThat(see(release(2), 100).reason()).isEqualTo(Reason.QUARANTINED);
    assertThat(see(release(3), 110).reason()).isEqualTo(Reason.MIN_AGE);
    assertThat(see(release(3), 170).target()).isEqualTo(release(3));
  }

  @Test
  void aClockThatWasSetBackDoesNotHoldContentForLonger() {
    see(release(1), 10_000);
    see(release(1), 0);

    assertThat(see(release(1), 60).target()).isEqualTo(release(1));
  }

  @Test
  void theWindowHoldsPullsAndRestartsButNotAnEnsuredDigest() {
    minAge = Duration.ZERO;
    window = Window.parse("13:00-14:00");

    assertThat(see(release(1), 0).reason()).isEqualTo(Reason.WINDOW);
    assertThat(see(release(1), 60).target()).isEqualTo(release(1));
    assertThat(holds(Ensure.LATEST, 0).onRestart(release(1))).isPresent();
    assertThat(holds(Ensure.parse(release(1).digest().toString()), 0).onRestart(release(1)))
        .isEmpty();
  }

  @Test
  void splaySpreadsAFleetAndIsFixedForEachHost() {
    Timing timing = new Timing(Duration.ofHours(1), Duration.ofHours(4), Window.ALWAYS);

    assertThat(timing.minAgeOn("web1")).isEqualTo(timing.minAgeOn("web1"));
    assertThat(
            IntStream.range(0, 100)
                .mapToObj(host -> timing.minAgeOn("web" + host).toHours())
                .distinct())
        .containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
  }

  private Decision see(ImageVersion latest, int minute) {
    Holds holds = holds(Ensure.LATEST, minute);
    sightings =
        Candidates.after(
            sightings,
            latest,
            seen -> seen.sameAs(deployed) || holds.quarantines(seen),
            holds.now().toInstant());
    return holds.decide(deployed.content(), sightings);
  }

  private Holds holds(Ensure ensure, int minute) {
    return new Holds(ensure, false, minAge, window, quarantine, START.plusMinutes(minute));
  }

  private static ImageVersion release(int version) {
    Digest config = Digest.of("config " + version);
    return new ImageVersion(
        Digest.of("index " + version),
        new Content(config, config, Platform.parse("linux/amd64"), "" + version));
  }
}
