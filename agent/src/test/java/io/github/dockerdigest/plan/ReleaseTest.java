package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Group;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two images of one group. {@link Scenario} explains the words. */
class ReleaseTest {
  private static final Reference API = Reference.parse("api");
  private static final Reference WEB = Reference.parse("web");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2                       | outdated new_content: pull 2, restart web | outdated new_content: pull 2
          tag=1 registry=1                       | outdated new_content: pull 2, restart web | current same_digest
          registry=2                             | outdated new_content: pull 2, restart web | missing: pull 2
          tag=1 registry=2 ensure=present        | outdated new_content: pull 2, restart web | held declared
          tag=1 registry=2 set.min-age=1h        | held group                                | held min_age
          tag=1 registry=2 set.window=Tue        | held group                                | held window
          tag=1 registry=2 quarantined=2         | held group                                | held quarantined
          tag=1 registry=2 retry=2               | held group                                | held retry
          tag=1 registry=unreachable             | held group                                | unknown
          tag=1 registry=2 resident              | held group                                | held group
          """)
  void aHoldOnOneImageHoldsAll(String other, String first, String second) {
    assertThat(resolve("", "tag=1 registry=2 web=1 select=*", other))
        .containsExactly(first, second);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2                | tag=1 registry=2 | outdated new_content: pull 2
          tag=1 registry=2                | tag=2 registry=2 | outdated new_content: pull 2
          tag=1 registry=2                | tag=1 registry=1 | held group
          tag=1 registry=2                | tag=1 registry=3 | held group
          tag=2 registry=2 web=1 select=* | tag=1 registry=1 | held group
          registry=2                      | tag=1 registry=1 | missing: pull 2
          """)
  void sameLabelWaitsForOneValue(String own, String other, String expected) {
    assertThat(resolve("version", own, other).get(0)).isEqualTo(expected);
  }

  private static List<String> resolve(String sameLabel, String api, String web) {
    return new Release(
            List.of(new Scenario(API, api).plan(), new Scenario(WEB, web).plan()),
            new Group("shop", List.of(API, WEB), sameLabel))
            .resolved(
                plan -> Map.of("version", plan.tag().desired().orElseThrow().content().version()))
            .members()
            .stream()
            .map(Scenario::print)
            .toList();
  }
}
