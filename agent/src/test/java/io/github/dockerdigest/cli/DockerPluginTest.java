package io.github.dockerdigest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.base.Environment;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DockerPluginTest {
  private static final Environment UNDER_DOCKER =
      new Environment(
          Map.of(
              "DOCKER_CLI_PLUGIN_ORIGINAL_CLI_COMMAND", "/usr/bin/docker",
              "DOCKER_HOST", "unix:///local.sock"));

  @ParameterizedTest
  @CsvSource({
    "-D, DOCKER_HOST, unix:///local.sock",
    "-H tcp://far, DOCKER_HOST, tcp://far",
    "-Htcp://far, DOCKER_HOST, tcp://far",
    "-H=tcp://far, DOCKER_HOST, tcp://far",
    "-DH tcp://far -l warn, DOCKER_HOST, tcp://far",
    "--host=tcp://far, DOCKER_HOST, tcp://far",
    "-cprod, DOCKER_CONTEXT, prod",
    "-cprod, DOCKER_HOST, ''",
    "--context digest, DOCKER_CONTEXT, digest",
    "--config /etc/d, DOCKER_CONFIG, /etc/d",
    "--tlsverify, DOCKER_TLS_VERIFY, 1",
    "--tlsverify=false, DOCKER_TLS_VERIFY, ''",
    "--tls, DOCKER_TLS, 1",
    "-D, DOCKER_TLS, ''"
  })
  void dockersOwnOptionsChooseTheEngine(String options, String variable, String value) {
    DockerPlugin.Call call = unwrap(options + " digest check --debug digest");

    assertThat(call.args()).containsExactly("check", "--debug", "digest");
    assertThat(call.environment().get(variable).orElse("")).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource({"--tlscacert=/ca.pem, DOCKER_CERT_PATH", "--new-engine=far, --new-engine"})
  void anOptionThatCannotBeHonouredIsRefused(String option, String hint) {
    assertThatThrownBy(() -> unwrap(option + " digest sync")).hasMessageContaining(hint);
  }

  @Test
  void anImageMayBeCalledDigest() {
    assertThat(unwrap("check digest").args()).containsExactly("check", "digest");
  }

  private static DockerPlugin.Call unwrap(String line) {
    return DockerPlugin.unwrap(List.of(line.split(" ")), UNDER_DOCKER);
  }
}
