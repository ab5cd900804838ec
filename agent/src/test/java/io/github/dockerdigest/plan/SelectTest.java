package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Workloads that opt in or out, with our labels or with Watchtower's. */
class SelectTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          labelled web=1,enable:true worker=1                  | pull 2, restart web
          labelled web=1                                       | ''
          labelled web=1,watchtower.enable:true                | ''
          labelled web=1 origin=configured                     | pull 2
          labelled web=1 origin=argument select=web            | pull 2, restart web
          labelled web=1 origin=resource ensure=latest containers=* | pull 2
          labelled web=1,enable:true worker=1 resident set.action=restart | pull 2, restart web
          labelled web=1 resident set.action=restart           | ''
          labelled svc.api=1                                   | ''
          web=1,watchtower.enable:false worker=1               | pull 2, restart worker
          web=1,watchtower.monitor-only:true                   | ''
          web=1,watchtower.no-pull:1 resident set.action=restart | ''
          web=1,watchtower.scope:other                         | ''
          web=1,watchtower.scope:none                          | pull 2, restart web
          web=1,watchtower.monitor-only:false                  | pull 2, restart web
          web=1,watchtower.scope:other,enable:true             | pull 2, restart web
          web=1,watchtower.enable:false origin=argument select=web | pull 2, restart web
          """)
  void aWildcardTouchesOnlyWhatTheLabelsAllow(String given, String changes) {
    String plan = new Scenario("tag=1 registry=2 origin=discovered select=* " + given).print();

    assertThat(plan).isEqualTo("outdated new_content" + (changes.isEmpty() ? "" : ": " + changes));
  }
}
