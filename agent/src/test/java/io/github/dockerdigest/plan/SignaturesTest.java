package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What may be deployed if {@code verify} covers the image. {@code signed} lists the versions. */
class SignaturesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tag=1 registry=2 web=1 select=* signed=2            | outdated new_content: pull 2, restart web
          tag=1 registry=2 web=1 select=* signed=1            | held unsigned
          tag=1 registry=2 signed=1 set.min-age=1h            | held unsigned
          tag=1 registry=2 signed=2 set.min-age=1h            | held min_age
          tag=1 registry=1 web=1 select=* signed              | current same_digest
          registry=2 signed=2                                 | missing: pull 2
          registry=2 signed=1                                 | missing
          registry=2 untagged=1 web=1 select=* signed         | held unsigned: tag example.com/app:latest
          tag=2 registry=2 web=1 select=* signed=1            | held unsigned
          tag=2 registry=2 web=1 select=* signed=2            | current same_digest: restart web
          tag=2 registry=2 alias=1 signed=1                   | current same_digest
          tag=1 registry=1 ensure=2 origin=resource signed=1  | held unsigned
          tag=2 registry=2 ensure=1 signed ran-before         | outdated new_content: pull 1
          tag=3 ensure=1 failed-pin=1 web=2 select=* signed ran-before | held quarantined
          registry=2 origin=resource ensure=latest discovered built signed=2 | missing: pull 2
          registry=2 origin=resource ensure=latest discovered built | missing
          svc.api=1 registry=2 select=* signed=1              | held unsigned
          svc.api=1 registry=2 select=* signed=2              | outdated new_content: update api
          """)
  void onlySignedContentIsPulledTaggedOrStarted(String given, String expected) {
    assertThat(new Scenario(given).print()).isEqualTo(expected);
  }
}
