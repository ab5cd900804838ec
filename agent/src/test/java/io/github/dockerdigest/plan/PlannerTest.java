package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Digest;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Specs and observed state in, the printed plan out. {@link Scenario} explains the words. */
class PlannerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=1                         | current same_digest
          tag=1 registry=1b web=1 select=*         | current same_content
          tag=1 registry=2                         | outdated new_content: pull 2
          registry=2                               | missing: pull 2
          tag=1 registry=2 offline                 | outdated new_content
          tag=1 registry=1 flapping                | held flapping
          tag=1 registry=unreachable               | unknown
          tag=1 registry=not_found built           | local
          tag=1 registry=not_found                 | unknown
          tag=1 registry=2 built origin=discovered | outdated new_content
          tag=1 registry=2 built                   | outdated new_content: pull 2
          registry=2 web=1 built origin=discovered | missing
          registry=2 web=2 built origin=discovered | missing: pull 2
          tag=1 registry=1 alias                   | current same_digest: tag alias:latest
          tag=1 registry=1 alias=1                 | current same_digest
          tag=1 registry=2 alias=1                 | outdated new_content: pull 2, tag alias:latest
          """)
  void onlyNewContentIsPulled(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 web=1                                | outdated new_content: pull 2
          tag=1 registry=2 web=1 worker=1 select=web            | outdated new_content: pull 2, restart web
          tag=1 registry=2 web=1 worker=2 select=*              | outdated new_content: pull 2, restart web
          tag=2 registry=2 web=1 select=*                       | current same_digest: restart web
          tag=2 registry=unreachable web=1 select=*             | unknown: restart web
          tag=2 registry=2 web=1,stopped select=*               | current same_digest
          tag=2 registry=2 web=1,stopped select=web             | current same_digest: restart web
          tag=2 registry=2 web=1,stopped select=* down=web      | current same_digest: restart web
          tag=2 registry=2 web=1,interactive select=*           | current same_digest
          tag=2 registry=2 web=1,enable:false select=*          | current same_digest
          tag=2 registry=2 web=1,enable:false select=web        | current same_digest: restart web
          tag=2 registry=2 web=1,compose select=web-service     | current same_digest: restart web
          """)
  void onlySelectedContainersOnOtherContentRestart(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 set.min-age=1h age=59m        | held min_age
          tag=1 registry=2 set.min-age=1h age=1h         | outdated new_content: pull 2
          tag=1 registry=2 set.window=Tue                | held window
          tag=2 registry=2 web=1 select=* set.window=Tue | held window
          tag=1 registry=2 quarantined=2                 | held quarantined
          tag=1 registry=2b quarantined=2                | held quarantined
          tag=1 registry=3 quarantined=2                 | outdated new_content: pull 3
          tag=2 registry=2 web=1 select=* quarantined=2  | held quarantined
          registry=2 set.min-age=1h set.window=Tue       | missing: pull 2
          untagged=1 registry=2 web=1 set.window=Tue     | held window: tag example.com/app:latest
          """)
  void holdsStopPullsAndRestartsButNotAMissingImage(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 ensure=present origin=resource                                  | current pinned
          tag=1 registry=2 ensure=present                                                  | held declared
          registry=2 ensure=absent                                                         | held declared
          tag=1 registry=3 ensure=2 set.window=Tue                                         | outdated new_content: pull 2
          tag=1 registry=3 ensure=2 set.window=Tue staged                                  | held window
          tag=2 registry=3 ensure=2                                                        | current pinned
          tag=2 registry=2 web=1 worker=1 select=* ensure=latest containers=web            | current same_digest: restart web
          tag=2 registry=2 web=1 select=* ensure=latest containers                         | current same_digest
          tag=1 registry=2 web=1,compose ensure=latest origin=resource docker_compose=shop | outdated new_content: pull 2, restart web
          tag=1 registry=2 web=1,compose ensure=latest containers docker_compose=shop      | held declared
          """)
  void puppetsAttributesAlsoApplyToOtherCallers(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 set.min-age=1h entry.min-age=0s                  | outdated new_content: pull 2
          tag=1 registry=2 entry.min-age=0s web=1,min-age:1h                | held min_age
          tag=1 registry=2 entry.min-age=1h web=1,min_age:0s                | outdated new_content: pull 2
          tag=1 registry=2 web=1,min-age:1h ensure=latest puppet.min-age=0s | outdated new_content: pull 2
          tag=1 registry=2 web=1,min-age:1h ensure=latest                   | held min_age
          tag=1 registry=2 web=1,min-age:0s worker=1,min-age:1h             | held min_age
          tag=1 registry=2 web=1,window:Mon worker=1,window:Tue             | error invalid_label
          tag=1 registry=2 web=1,min-agee:1h                                | error invalid_label
          tag=1 registry=2 web=1,min-age:soon                               | error invalid_label
          tag=1 registry=2 web=1,owner:ops                                  | outdated new_content: pull 2
          """)
  void theMostSpecificSourceOfAKeyWins(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          resident tag=1 registry=2 web=1                                                                  | outdated new_content
          resident tag=1 registry=2 web=1 set.action=pull                                                  | outdated new_content: pull 2
          resident tag=1 registry=2 web=1 entry.action=restart                                             | outdated new_content: pull 2, restart web
          resident tag=1 registry=2 web=1,action:restart worker=1                                          | outdated new_content: pull 2, restart web
          resident tag=1 registry=2 web=1,action:report set.action=restart                                 | outdated new_content
          resident tag=1 registry=2 web=1 set.action=restart ensure=latest containers=web                  | outdated new_content
          resident tag=1 registry=2 web=1 worker=1 ensure=latest containers=web puppet.action=restart      | outdated new_content: pull 2, restart web
          resident tag=1 registry=2 web=1,action:restart ensure=latest containers=web puppet.action=report | outdated new_content
          origin=discovered select=* tag=1 registry=2 web=1 entry.action=report                            | outdated new_content
          origin=discovered select=* tag=1 registry=2 web=1,action:pull                                    | outdated new_content: pull 2
          select=* tag=1 registry=2 web=1 entry.action=report                                              | outdated new_content: pull 2, restart web
          select=web tag=1 registry=2 web=1,action:report                                                  | outdated new_content: pull 2, restart web
          """)
  void theActionLimitsWhatHappensToWorkloadsThatNobodyNames(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          svc.api=1 registry=2 select=*               | outdated new_content: update api
          svc.api=1 registry=1b select=*              | current same_content
          svc.api=1 registry=2                        | outdated new_content
          svc.api=1,follower registry=2 select=api    | outdated new_content
          svc.api=1,job registry=2 select=*           | outdated new_content
          svc.api=1 registry=2 select=* quarantined=2 | held quarantined
          """)
  void onlyTheLeaderUpdatesAService(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          origin=rollback select=* tag=2 registry=2 web=2 kept=1 set.window=Tue  | current same_digest: roll_back to 1, restart web
          origin=rollback select=* tag=2 registry=2 web=2,action:report kept=1   | current same_digest: roll_back to 1, restart web
          origin=rollback select=* tag=2 registry=2 web=2 kept=1,0 quarantined=1 | current same_digest: roll_back to 0, restart web
          origin=rollback select=* tag=3 registry=3 web=2 kept=1                 | current same_digest: roll_back to 2
          origin=rollback select=* tag=3 registry=3 web=2 kept=1 to              | current same_digest: roll_back to 1, restart web
          origin=rollback select=* tag=4 registry=4 web=2 worker=3 ok=worker kept=1 to | current same_digest: roll_back to 1, restart worker
          origin=rollback select=* tag=3 registry=3 web=0 worker=1 kept=1 to     | current same_digest: roll_back to 1
          origin=rollback select=* tag=1 registry=1 web=2 kept=1 to              | current same_digest: roll_back to 1, restart web
          origin=rollback select=* tag=2 registry=2 web=2                        | error no_previous_image
          origin=rollback select=* tag=2 registry=2 kept=1 ensure=2              | error image_pinned
          origin=group_rollback select=* tag=3 registry=3 web=2 ok=web tagged=2 kept=1   | current same_digest: roll_back to 1, restart web
          origin=group_rollback select=* tag=2 registry=2 web=1 ok=web tagged=2 kept=1,0 | current same_digest: roll_back to 1
          """)
  void aRollbackIgnoresHolds(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 web=1 select=*            | 1
          tag=2 registry=3 web=1 select=*            | 1
          tag=2 registry=2 web=1 select=*            | 1
          tag=2 registry=2 web=1 worker=2 select=*   | none
          tag=2 registry=2 web=1,image-gone select=* | none
          tag=1 registry=3 crashed=unit select=*     | 2
          tag=3 registry=3 crashed=unit select=*     | 2
          tag=1 registry=3 down=unit select=* quarantined=2 | 1
          tag=2 registry=3 untrusted                          | none
          tag=2 registry=3 untrusted tagged=1                 | 1
          tag=2 registry=3 untrusted web=1,stopped            | 1
          tag=2 registry=3 untrusted web=0,stopped tagged=1   | 1
          tag=2 registry=3 untrusted web=0 tagged=1           | 0
          tag=2 registry=3 untrusted web=1,image-gone select=* | none
          tag=1 registry=3 untrusted down=unit select=* quarantined=2 | none
          tag=3 registry=3 untrusted origin=rollback crashed=unit select=* kept=1 | 2
          """)
  void aFailedUpdateSetsTheTagBackToWhatRan(String given, String expected) {
    ImagePlan plan = new Scenario(given).plan();
    Digest pulled = plan.pull().map(target -> target.content().config()).orElse(null);

    Update update = UpdatePlanner.plan(plan, List.of(), pulled);

    assertThat(Scenario.versionOf(update.retagOf(Scenario.IMAGE).orElseThrow().previous()))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2                         | 1
          tag=1 registry=2 web=1 select=*          | 1
          tag=2 registry=3 web=1                   | 1
          tag=2 registry=3 web=1 select=*          | 1
          tag=2 registry=2 web=1 select=*          | 1
          tag=2 registry=3 web=1 worker=2 select=* | 2
          tag=1 registry=3 crashed=unit select=*   | 2
          tag=2 registry=2 web=1 alias             | 2
          tag=3 registry=3 web=1 worker=2 select=worker | 2
          tag=2 registry=3 untrusted tagged=1      | none
          tag=2 registry=3 untrusted web=1,stopped | 1
          tag=2 registry=3 untrusted web=1         | 1
          tag=3 registry=3 untrusted origin=rollback web=2 select=* kept=1 | 3
          """)
  void theHistoryShowsWhatRanAsReplaced(String given, String expected) {
    assertThat(UpdatePlanner.from(new Scenario(given).plan()))
        .isEqualTo(expected.equals("none") ? null : Scenario.version(expected).digest());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 web=1 select=* retry=2                   | held retry
          tag=1 registry=2b web=1 select=* retry=2                  | held retry
          tag=1 registry=3 web=1 select=* retry=2                   | outdated new_content: pull 3, restart web
          tag=2 registry=2 web=1 select=* retry=2                   | held retry
          tag=1 ensure=2 origin=resource quarantined=2              | outdated new_content: pull 2
          tag=1 ensure=2 origin=resource quarantined=2 failed-pin=2 | held quarantined
          tag=1 ensure=2 origin=resource retry=2                    | held retry
          tag=1 hand-pulled=2 registry=2 web=1 select=* quarantined=2 | held quarantined: tag example.com/app:latest
          tag=1 hand-pulled=2 registry=2 web=2 select=* quarantined=2 | held quarantined: tag example.com/app:latest, restart web
          tag=1 hand-pulled=2 registry=3 web=1 quarantined=2         | outdated new_content: pull 3
          tag=2 registry=2 web=2 quarantined=2                      | held quarantined
          svc.api=2 registry=2 quarantined=2                        | held quarantined
          tag=2 registry=3 web=2,stopped select=*                   | outdated new_content: pull 3
          tag=2 registry=3 web=2,stopped select=* crashed=web       | outdated new_content: pull 3, restart web
          tag=2 registry=3 select=* down=unit                       | outdated new_content: pull 3, restart unit
          tag=2 registry=3 down=unit                                | outdated new_content: pull 3
          tag=2 registry=2 select=* down=unit                       | current same_digest
          origin=rollback select=* tag=2 registry=2 kept=1 web=2,stopped crashed=web | current same_digest: roll_back to 1, restart web
          origin=rollback select=* tag=2 registry=2 kept=1 crashed=unit              | current same_digest: roll_back to 1, restart unit
          origin=probation tag=2 registry=2 kept=1 web=2 worker=2 failed_probation=web           | current same_digest: roll_back to 1, restart web
          origin=probation tag=2 registry=2 kept=1 web=2 worker=2 failed_probation=web ok=worker | current same_digest: roll_back to 1, restart web, restart worker
          origin=probation tag=3 registry=3 kept=1 web=2 failed_probation=web        | current same_digest: roll_back to 1, restart web
          origin=probation tag=2 ensure=2 kept=1 web=2 failed_probation=web          | current pinned: roll_back to 1, restart web
          origin=probation tag=2 registry=2 kept=1 web=2 ok=web                      | current same_digest
          origin=probation tag=2 registry=2 web=2 failed_probation=web               | error no_previous_image
          """)
  void afterAFailure(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          web=2 failed_probation=web                         | [ROLL_BACK]
          web=2 failed_probation=web set.rollback=false      | [REPORT]
          web=2 failed_probation=web deployed.rollback=false | [REPORT]
          web=2 failed_probation=web blamed=3                | [LIFT_QUARANTINE]
          web=2 failed_probation=web retry=2                 | []
          web=2,stopped down=web                             | [START]
          web=2,stopped down=web quarantined=2               | []
          web=2 down=web                                     | []
          web=2,stopped crashed=web                          | []
          """)
  void remedies(String given, String expected) {
    ObservedImage observed = new Scenario("tag=2 registry=2 " + given).plan().observed();

    assertThat(Remedy.of(observed).stream().map(Remedy::kind).toList()).hasToString(expected);
  }
}
