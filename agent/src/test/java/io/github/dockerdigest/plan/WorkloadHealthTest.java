package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.inventory.Exit;
import io.github.dockerdigest.inventory.Replica;
import io.github.dockerdigest.inventory.Replica.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Times are seconds after the update, and the probation ends at 600. An exit is {@code
 * TIME:STATUS}, with {@code oom}, {@code stop} or {@code db} (a dependency was restarting) for a
 * status.
 */
class WorkloadHealthTest {
  private static final Duration SETTLE = Duration.ofSeconds(10);
  private static final Workload WEB =
      new Workload(Workload.Kind.CONTAINER, "web", Scenario.IMAGE, true, Json.object());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # now | state      | started | restarts | exits         | failing since | result
          100   | RUNNING    | -1      | 0        |               |               | watched
          601   | RUNNING    | -1      | 0        |               |               | passed
          11    | RESTARTING | 5       | 2        | 5:3 10:3      |               | has crashed 2 times
          150   | RUNNING    | 121     | 2        | 60:3 120:3    |               | has crashed 2 times
          6     | RUNNING    | 5       | 1        | 5:3           |               | watched
          601   | RUNNING    | 5       | 1        | 5:3           |               | passed
          601   | RUNNING    | 590     | 1        | 590:3         |               | watched
          400   | RUNNING    | 310     | 3        | 300:3 302:3 306:3 |           | watched
          1800  | RUNNING    | 1790    | 30       |               |               | has crashed 30 times
          1800  | RESTARTING | 1790    | 30       | 1795:3        |               | has crashed 30 times
          1800  | RESTARTING | 1790    | 3        | 1700:3 1750:3 1795:3 |        | passed
          90000 | RUNNING    | 89990   | 2        | 300:3 89990:3 |               | passed
          100   | RUNNING    | 99      | 9        | 90:0 99:0     |               | watched
          100   | RUNNING    | 99      | 2        | 90:137 99:137 |               | has crashed 2 times
          100   | STOPPED    | -1      | 0        | 5:137         |               | watched
          1800  | RUNNING    | 1500    | 5        |               |               | watched
          100   | RUNNING    | 99      | 2        | 90:db 99:db   |               | watched
          100   | STOPPED    | -1      | 0        | 5:db          |               | exited with status 1 while other workloads were restarting
          100   | RUNNING    | 90      | 0        | 40:stop 90:stop |             | watched
          1800  | STOPPED    | -1      | 0        | 5:3           |               | exited with status 3
          1800  | STOPPED    | -1      | 0        | 700:3         |               | passed
          1800  | STOPPED    | 650     | 3        | 550:3 600:3 650:3 |           | exited with status 3
          100   | STOPPED    | -1      | 0        | 5:0           |               | watched
          100   | STOPPED    | -1      | 0        | 5:143         |               | watched
          100   | STOPPED    | -1      | 0        | 5:stop        |               | watched
          100   | STOPPED    | 20      | 0        | 5:3 30:stop   |               | watched
          100   | RUNNING    | 6       | 1        | 5:oom         |               | was killed for lack of memory
          1800  | RUNNING    | 701     | 1        | 700:oom       |               | passed
          100   | RUNNING    | -1      | 0        |               | 95            | watched
          100   | RUNNING    | -1      | 0        |               | 90            | is unhealthy
          601   | RUNNING    | -1      | 0        |               | 598           | watched
          1800  | RUNNING    | -1      | 0        |               | 598           | is unhealthy
          1800  | RUNNING    | -1      | 0        |               | 700           | passed
          """)
  void onProbation(
      int now,
      State state,
      int started,
      int restarts,
      String exits,
      Integer failingSince,
      String result) {
    DeployedWorkload deployed = new DeployedWorkload(WEB, null, at(0), at(600), false, null);

    assertThat(judge(deployed, now, replica(state, started, restarts, exits, failingSince)))
        .isEqualTo(result);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # now | state      | started | restarts | exits     | failing since | result
          100   | STOPPED    | -1      | 0        |           |               | is down
          100   | STOPPED    | 40      | 0        | 50:3      |               | is down
          100   | STOPPED    | 40      | 0        | 50:stop   |               | passed
          100   | RESTARTING | 90      | 1        | 99:3      |               | keeps crashing
          100   | RUNNING    | 99      | 2        | 90:3 99:3 |               | keeps crashing
          100   | RUNNING    | -1      | 0        |           | -1            | is unhealthy
          100   | RUNNING    | 70      | 2        | 69:3 70:3 |               | watched
          200   | RUNNING    | 70      | 2        | 69:3 70:3 |               | passed
          """)
  void leftDown(
      int now,
      State state,
      int started,
      int restarts,
      String exits,
      Integer failingSince,
      String result) {
    DeployedWorkload deployed = new DeployedWorkload(WEB, null, at(0), null, true, null);

    assertThat(judge(deployed, now, replica(state, started, restarts, exits, failingSince)))
        .isEqualTo(result);
  }

  @ParameterizedTest
  @CsvSource({
    "100,  RESTARTING, 99,   90:3 99:3, DOWN, true,  600",
    "1800, RUNNING,    1790, ,          OK,   true,  600",
    "1800, RUNNING,    1700, ,          OK,   false, 2400"
  })
  void aSuspendedProbationBeginsAgainOnceTheWorkloadIsStable(
      int now,
      State state,
      int started,
      String exits,
      WorkloadHealth.Verdict verdict,
      boolean leftDown,
      int until) {
    DeployedWorkload deployed = new DeployedWorkload(WEB, null, at(0), at(600), true, null);

    WorkloadHealth health =
        WorkloadHealth.judge(
            deployed,
            List.of(replica(state, started, 0, exits, null)),
            new HealthRules(at(now), SETTLE));

    assertThat(health.verdict()).isEqualTo(verdict);
    assertThat(health.next().leftDown()).isEqualTo(leftDown);
    assertThat(health.next().probationUntil()).isEqualTo(at(until));
  }

  private static String judge(DeployedWorkload deployed, int now, Replica replica) {
    WorkloadHealth health =
        WorkloadHealth.judge(deployed, List.of(replica), new HealthRules(at(now), SETTLE));
    return health.isFailing()
        ? health
            .problem()
            .replaceAll("^container web | during its probation$| since a failed update$", "")
        : health.next().isWatched() ? "watched" : "passed";
  }

  private static Replica replica(
      State state, int started, int restarts, String exits, Integer failingSince) {
    return new Replica(
        "web",
        state,
        at(started),
        restarts,
        Stream.ofNullable(exits)
            .flatMap(text -> Stream.of(text.split(" ")))
            .map(WorkloadHealthTest::exit)
            .toList(),
        failingSince == null
            ? null
            : new Replica.FailingCheck("is unhealthy", at(failingSince), true));
  }

  private static Exit exit(String text) {
    String[] parts = text.split(":");
    Instant time = at(Integer.parseInt(parts[0]));
    return switch (parts[1]) {
      case "oom" -> Exit.outOfMemory(time);
      case "db" -> new Exit(time, 1, Exit.Cause.DEPENDENCY);
      case "stop" -> Exit.of(time, 1, true);
      default -> Exit.of(time, Integer.parseInt(parts[1]), false);
    };
  }

  private static Instant at(int seconds) {
    return Instant.parse("2026-06-01T12:00:00Z").plusSeconds(seconds);
  }
}
