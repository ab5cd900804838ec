package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureAttributionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # code                | message                    | log                       | before    | restarted | again | consequence
          UNHEALTHY             | exited with status 3       |                           | HEALTHY   | true      | false | QUARANTINE
          UNHEALTHY             | gets no command            |                           | HEALTHY   | false     | false | QUARANTINE
          UNHEALTHY             | exited with status 1       | address already in use    | HEALTHY   | true      | false | QUARANTINE
          UNHEALTHY             | failed its health check    |                           | UNHEALTHY | true      | false | RETRY_LATER
          UNHEALTHY             | exited with status 3       |                           | DOWN      | true      | false | RETRY_LATER
          UNHEALTHY             | bind: address already in use |                         | HEALTHY   | true      | false | RETRY_LATER
          UNHEALTHY             | unit could not start       | port is already allocated | HEALTHY   | true      | false | RETRY_LATER
          UNHEALTHY             | needs a unit that could not start |                    | HEALTHY   | true      | false | RETRY_LATER
          UNHEALTHY             | needs a unit that could not start |                    | HEALTHY   | true      | true  | QUARANTINE
          UNHEALTHY             | exited with status 1       | No space left on device   | HEALTHY   | true      | false | RETRY_LATER
          ENGINE_REQUEST_FAILED | could not rename           |                           | HEALTHY   | true      | true  | RETRY_LATER
          ENGINE_REQUEST_FAILED | could not create           |                           | HEALTHY   | false     | true  | NONE
          TASK_NOT_STARTED      | no suitable node           |                           | HEALTHY   | true      | false | RETRY_LATER
          REMOVED_DURING_UPDATE | was removed                |                           | HEALTHY   | true      | false | NONE
          REMOVED_DURING_UPDATE | was removed                |                           | HEALTHY   | true      | true  | RETRY_LATER
          """)
  void onlyAFailureOfAHealthyWorkloadCounts(
      ErrorCode code,
      String message,
      String log,
      Gate.Health before,
      boolean restarted,
      boolean again,
      Consequence consequence) {
    Failure failure =
        new Failure(code, message, "web", Consequence.NONE, Stream.ofNullable(log).toList());

    assertThat(
            FailureAttribution.forStep(
                failure, new Gate(null, before, Gate.Role.MUST_BE_HEALTHY), restarted, again))
        .isEqualTo(consequence);
  }

  @ParameterizedTest
  @CsvSource({
    "UNHEALTHY, exited, RETRY_LATER",
    "ENGINE_REQUEST_FAILED, port is already allocated, RETRY_LATER",
    "OLD_IMAGE_LOST, was removed, QUARANTINE"
  })
  void thePreviousContentFailingTooClearsTheImage(
      ErrorCode code, String message, Consequence consequence) {
    Failure failure =
        new Failure(ErrorCode.UNHEALTHY, "exited", "web", Consequence.QUARANTINE, List.of());

    assertThat(FailureAttribution.afterRollbackError(failure, new AgentException(code, message)))
        .isEqualTo(consequence);
  }

  @Test
  void theDelayGrowsToADayAndStartsAgainForOtherContent() {
    Retry retry = Retry.NONE;
    List<Long> minutes = new ArrayList<>();
    for (String content : "1 1 1 1 1 1 1 1 2".split(" ")) {
      retry =
          retry.after(
              List.of(new ImageVersion(Digest.of(content), Scenario.image(content).content())),
              Instant.EPOCH);
      minutes.add(Duration.between(Instant.EPOCH, retry.at()).toMinutes());
    }

    assertThat(minutes).containsExactly(5L, 15L, 45L, 135L, 405L, 1215L, 1440L, 1440L, 5L);
  }
}
