package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Digest;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RollbackHistoryTest {
  private static final Digest FROM = Digest.of("from");
  private static final Digest TO = Digest.of("to");

  @ParameterizedTest
  @CsvSource({
    "UPDATED,     web, new content,   true,  true",
    "PULLED,         , new content,   true,  false",
    "ROLLED_BACK, web, by command,    true,  true",
    "ROLLED_BACK,    , by command,    false, false",
    "ROLLED_BACK, web, a hook failed, false, true",
    "FAILED,      web, a hook failed, false, false",
  })
  void onlyWhatWasInUseHasRun(
      Event.Action action, String workload, String why, boolean from, boolean to) {
    List<String> workloads = workload == null ? List.of() : List.of(workload);
    Event event =
        new Event(
            Instant.EPOCH,
            Scenario.IMAGE,
            action,
            FROM,
            TO,
            why,
            workloads,
            "command",
            null,
            List.of());

    RollbackHistory history = RollbackHistory.of(Scenario.IMAGE, List.of(event));

    assertThat(List.of(FROM, TO)).map(history::hasRun).containsExactly(from, to);
  }
}
