package io.github.dockerdigest.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TagMovesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          web=1                                                    | nobody
          set.track=minor                                          | minor:
          web=1 worker=1 set.track=minor                           | minor: web worker
          web=1 set.track=major entry.track=patch                  | patch: web
          web=1,track:minor worker=1                               | minor: web
          web=1,track:none worker=1 set.track=minor                | minor: worker
          web=1,track:patch worker=1,track:major                   | patch: web, major: worker
          web=1,exclude-tags:2 worker=1 set.track=minor            | minor: web, minor: worker
          web=1,track:major ensure=latest puppet.track=patch       | patch: web
          web=1,stopped worker=1 set.track=minor                   | minor: worker
          svc.api=1 set.track=minor                                | minor: api
          web=1 set.track=minor ensure=1                           | nobody
          web=1 set.track=minor ensure=present                     | nobody
          web=1 set.track=minor built registry=not_found           | nobody
          web=1 set.track=minor origin=rollback kept=0             | nobody
          """)
  void whoFollowsWhichRange(String given, String expected) {
    String followers =
        TagMoves.followersOf(plan("tag=1 registry=1 " + given)).stream()
            .map(TagMovesTest::print)
            .collect(joining(", "));

    assertThat(followers.isEmpty() ? "nobody" : followers).isEqualTo(expected);
  }

  /** Each row is the plan of a newer tag, whose workloads still run version 1. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          web=1 tag=1 registry=2 select=*                        | due
          web=1 tag=2 registry=2 select=*                        | due
          web=1 tag=1 registry=2                                 | pending
          web=1 tag=2 registry=2                                 | pending
          web=1 tag=1 registry=1 select=*                        | no change
          web=1 tag=1 registry=1b select=*                       | no change
          web=1 tag=1 registry=2 select=* quarantined=2          | held quarantined
          web=1 tag=1 registry=2 select=* set.min-age=1h         | held min_age
          web=1 tag=1 registry=2 select=* set.min-age=1h age=2h  | due
          web=1 tag=1 registry=2 select=* set.window=02:00-04:00 | held window
          web=1 tag=1 registry=2 select=* set.approval=manual    | held approval
          web=1 tag=1 registry=2 select=* frozen=1h              | held frozen
          web=1 tag=1 registry=2 select=* signed=1               | held unsigned
          svc.api=1 registry=2 select=*                          | due
          svc.api=1 registry=1b select=*                         | no change
          svc.api=1 registry=2 select=* quarantined=2            | held quarantined
          """)
  void whetherWorkloadsMove(String given, String expected) {
    ImagePlan move = plan(given);

    assertThat(outcomeOf(move)).isEqualTo(expected);
  }

  private static String outcomeOf(ImagePlan move) {
    if (TagMoves.isDue(move)) {
      return "due";
    } else if (TagMoves.changesNothing(move)) {
      return "no change";
    }
    Reason hold = PendingTag.of(move, UpdatePolicy.EMPTY).hold();
    return hold == null ? "pending" : "held " + hold;
  }

  private static ImagePlan plan(String given) {
    return new Scenario(Reference.parse("example.com/app:1.1"), given).plan();
  }

  private static String print(TagMoves.Followers followers) {
    return Stream.of(
            Stream.of(followers.range().get(PolicyKey.TRACK) + ":"),
            followers.containers().stream().map(each -> each.container().name()),
            followers.services().stream().map(each -> each.service().name()))
        .flatMap(words -> words)
        .collect(joining(" "));
  }
}
