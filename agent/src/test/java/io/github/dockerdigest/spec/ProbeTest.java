package io.github.dockerdigest.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProbeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          http://:8080/healthz?full=1      | http://:8080/healthz?full=1
          HTTP://localhost                 | http://localhost:80
          https://[::1]/                   | https://[::1]:443/
          tcp://:5432/                     | tcp://:5432
          {exec: [pg_isready, -p, 010, no]} | {"exec":["pg_isready","-p","010","no"]}
          {"exec": ["sh", "-c", "a, b"]}   | {"exec":["sh","-c","a, b"]}
          """)
  void readsWhatUsersWriteAndWhatItWrites(String text, String canonical) {
    assertThat(Probe.parse(text)).hasToString(canonical).isEqualTo(Probe.parse(canonical));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          :8080/healthz        | is not a probe
          http://:80/a b       | is not a probe
          grpc://:50051        | is not a probe
          tcp://db             | needs a port
          http://:70000/       | needs a port
          tcp://:5432/ready    | has a path
          {exec: pg_isready -q} | a list of arguments
          {exec: []}           | a list of arguments
          {host: [reboot]}     | has no key "host"
          {exec: [a            | not valid YAML
          """)
  void anErrorNamesTheCauseAndShowsAValidProbe(String text, String cause) {
    assertThatThrownBy(() -> Probe.parse(text))
        .hasMessageContainingAll(cause, "http://:8080/healthz");
  }
}
