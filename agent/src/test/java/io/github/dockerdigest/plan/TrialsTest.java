package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Digest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class TrialsTest {
  private static final Duration SOAK = Duration.ofMinutes(60);

  private Trials trials = Trials.NONE;

  @Test
  void lookingAgainChangesNothingInTheFact() {
    List<Trial> first = look(1, "a", 0);

    assertThat(look(30, "a", 0)).isEqualTo(first);
    assertThat(look(500, "a", 0)).isEqualTo(first);
  }

  @Test
  void aRestartDuringTheSoakBeginsItAnew() {
    look(1, "a", 0);

    assertThat(look(70, "a", 20)).singleElement().extracting(Trial::since).isEqualTo(minute(70));
  }

  @Test
  void aRestartAfterTheSoakDoesNot() {
    look(1, "a", 0);
    look(61, "a", 0);

    assertThat(look(90, "a", 80)).singleElement().extracting(Trial::since).isEqualTo(minute(1));
  }

  @Test
  void illHealthShowsAlsoAfterTheSoak() {
    look(1, "a", 0);
    look(61, "a", 0);

    assertThat(look(70, "a", null)).singleElement().extracting(Trial::healthy).isEqualTo(false);
  }

  @Test
  void aMoveToAnotherTagEndsTheTrialWhenItWasLastSeen() {
    look(1, "a", 0);
    look(61, "a", 0);

    assertThat(trials.ended().trials())
        .singleElement()
        .extracting(Trial::until, Trial::healthy)
        .containsExactly(minute(61), true);
  }

  @Test
  void contentThatWasNeverHealthyHasNoTrial() {
    assertThat(look(1, "a", null)).isEmpty();
  }

  @Test
  void aNewCanaryThatIsBehindItsTagVouchesForNothingUntilItHasMoved() {
    Digest old = Digest.of("old");
    Digest ripe = Digest.of("ripe");
    Trials behind =
        trials.after(
            new Trials.Observation(old, old, null, minute(0), minute(1), false, null), SOAK);
    Trials moved =
        behind.after(
            new Trials.Observation(ripe, ripe, null, minute(5), minute(6), false, null), SOAK);

    assertThat(behind.trials()).isEmpty();
    assertThat(moved.trials()).extracting(Trial::content).containsExactly(ripe);
  }

  @Test
  void aTrialEndsWhenItWasLastSeen() {
    look(1, "a", 0);
    look(30, "a", 0);

    assertThat(look(200, "b", 199).get(0).lasted(SOAK, minute(200))).isFalse();
  }

  @Test
  void aTagThatMovesOftenDoesNotPushOutWhatHasSoaked() {
    look(1, "soaked", 0);
    look(61, "soaked", 0);
    for (int minute = 62; minute < 100; minute++) {
      look(minute, "brief " + minute, minute);
    }

    assertThat(trials.trials())
        .hasSize(4)
        .first()
        .extracting(Trial::content)
        .isEqualTo(Digest.of("soaked"));
  }

  @Test
  void contentOnProbationHasNoTrialUntilItHasPassedAndThenTheProbationCounts() {
    Digest top = Digest.of("a");

    Trials during =
        trials.after(
            new Trials.Observation(top, top, top, minute(0), minute(2), true, minute(1)), SOAK);
    Trials passed =
        during.after(
            new Trials.Observation(top, top, top, minute(0), minute(30), false, minute(1)), SOAK);
    Trials restarted =
        during.after(
            new Trials.Observation(top, top, top, minute(20), minute(30), false, minute(1)), SOAK);

    assertThat(during.trials()).isEmpty();
    assertThat(passed.trials()).extracting(Trial::since).containsExactly(minute(1));
    assertThat(restarted.trials()).extracting(Trial::since).containsExactly(minute(30));
  }

  private List<Trial> look(int now, String content, Integer upSince) {
    Instant up = upSince == null ? null : minute(upSince);
    Digest top = Digest.of("index of " + content);
    trials =
        trials.after(
            new Trials.Observation(Digest.of(content), top, top, up, minute(now), false, null),
            SOAK);
    return trials.trials();
  }

  private static Instant minute(int number) {
    return Instant.EPOCH.plus(Duration.ofMinutes(number));
  }
}
