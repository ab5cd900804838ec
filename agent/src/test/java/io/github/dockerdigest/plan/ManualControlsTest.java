package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Freezes, approvals and {@code --now}. It is noon on Monday, 2026-06-01. */
class ManualControlsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 now set.min-age=1h set.splay=1h | outdated new_content: pull 2
          tag=1 registry=2 now set.window=Sat              | outdated new_content: pull 2
          tag=1 registry=2 now retry=2                     | outdated new_content: pull 2
          tag=1 registry=2 now quarantined=2               | held quarantined
          tag=1 registry=2 now frozen=1h                   | held frozen
          tag=1 registry=2 now set.approval=manual         | held approval
          tag=1 registry=2 now signed                      | held unsigned
          """)
  void nowPassesOnlyTheDelays(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 set.freeze=2026-05-01..2026-06-01       | held frozen
          tag=1 registry=2 set.freeze=2026-05-01..2026-05-31       | outdated new_content: pull 2
          tag=1 registry=2 set.freeze=2026-01-01;2026-06-01        | held frozen
          tag=1 registry=2 set.freeze=2026-06-01 entry.freeze=none | outdated new_content: pull 2
          tag=2 registry=2 web=1 select=* frozen=1h                | held frozen
          tag=1 registry=1 ensure=2 origin=resource frozen=1h      | held frozen
          tag=2 registry=2 ensure=1 ran-before frozen=1h           | outdated new_content: pull 1
          svc.api=1 registry=2 select=* frozen=1h                  | held frozen
          registry=2 frozen=1h                                     | missing: pull 2
          """)
  void aFreezeHoldsAllButARollbackAndAMissingImage(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 set.approval=manual approved=2                | outdated new_content: pull 2
          tag=1 registry=2b set.approval=manual approved=2               | outdated new_content: pull 2
          tag=1 registry=3 set.approval=manual approved=2                | held approval
          tag=1 registry=2 set.approval=manual approved=2 set.min-age=1h | held min_age
          tag=2 registry=2 web=1,approval:manual select=*                | held approval
          tag=1 registry=2 web=1,approval:auto worker=1,approval:manual  | held approval
          tag=1 registry=1 ensure=2 set.approval=manual                  | outdated new_content: pull 2
          tag=1 registry=1 ensure=2 staged set.approval=manual           | held approval
          """)
  void anApprovalIsForOneContent(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          set.min-age=1h        | 2026-06-01T13:00:00Z | sync --now --restart example.com/app:latest
          set.window=Sat        | 2026-06-06T00:00:00Z | sync --now --restart example.com/app:latest
          frozen=2h             | 2026-06-01T14:00:00Z | unfreeze
          set.freeze=2026-06-01 | 2026-06-02T00:00:00Z |
          quarantined=2         |                      | unquarantine example.com/app:latest
          set.keep=1            |                      | sync --restart example.com/app:latest
          """)
  void aHoldSaysWhenItEndsAndWhatEndsIt(String given, Instant until, String command) {
    PendingUpdate pending =
        PendingUpdate.of(new Scenario("tag=1 registry=2 web=1 " + given).plan()).orElseThrow();

    assertThat(pending.until()).isEqualTo(until);
    assertThat(pending.command()).isEqualTo(command == null ? null : "docker-digest " + command);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 web=1,enable:false                          | --container web
          tag=1 web=1,action:report worker=1,action:pull    | --container web --container worker
          tag=1 web=1,action:report origin=discovered       | --container web
          tag=1 web=1,enable:false worker=1                 | --restart
          tag=1 web=1,enable:false,stopped                  | --restart
          tag=1 web=1 labelled                              | --container web
          tag=1 web=1 resident                              | --restart
          tag=1 web=1 ensure=latest containers=             | --container web
          tag=2 web=2 worker=1 ensure=latest containers=web | --container worker
          svc.api=1                                         | --restart
          svc.api=1 labelled                                | --service api
          """)
  void theCommandNamesWorkloadsIfRestartWouldLeaveThemAllAlone(String given, String selectors) {
    assertThat(PendingUpdate.of(new Scenario("registry=2 " + given).plan()).orElseThrow().command())
        .isEqualTo("docker-digest sync " + selectors + " example.com/app:latest");
  }
}
