package io.github.dockerdigest.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private final Scheduler scheduler = new Scheduler(new Random(1));

  @Test
  void cyclesComeUpToATenthEarlyAndNeverLate() {
    assertThat(Stream.generate(() -> scheduler.startFullCheck(Duration.ofSeconds(100))).limit(200))
        .allSatisfy(next -> assertThat(next.toMillis()).isBetween(90_000L, 100_000L))
        .anyMatch(next -> next.toSeconds() < 92)
        .anyMatch(next -> next.toSeconds() >= 98);
  }

  @Test
  void theFirstFullCheckIsDueAtOnceAndTheNextIsNot() {
    assertThat(scheduler.isFullCheckDue()).isTrue();

    scheduler.startFullCheck(Duration.ofHours(1));

    assertThat(scheduler.isFullCheckDue()).isFalse();
  }
}
