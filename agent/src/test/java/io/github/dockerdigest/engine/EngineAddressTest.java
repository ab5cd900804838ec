package io.github.dockerdigest.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.Lab;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineAddressTest {
  @TempDir Path config;

  @ParameterizedTest
  @CsvSource({
    "unix:///run/my.sock, unix:///run/my.sock",
    "unix://, unix:///var/run/docker.sock",
    "tcp://engine.example, tcp://engine.example:2375",
    "tcp://[::1]:4243, tcp://[::1]:4243",
    "tcp://:4243, tcp://localhost:4243",
    "' engine.example:4243', tcp://engine.example:4243"
  })
  void readsDockerHostAsDockerDoes(String host, URI uri) {
    assertThat(find("DOCKER_HOST", host)).isEqualTo(new EngineAddress(uri, null));
  }

  @ParameterizedTest
  @CsvSource({
    "ssh://me@engine.example, ssh -L",
    "/run/docker.sock, write unix://",
    "https://me:secret@engine.example, write unix://",
    "tcp://engine.example:99999, write unix://"
  })
  void explainsAnAddressThatItCannotUse(String host, String remedy) {
    assertThatThrownBy(() -> find("DOCKER_HOST", host))
        .isInstanceOf(AgentException.class)
        .message()
        .contains("DOCKER_HOST", remedy)
        .doesNotContain("secret");
  }

  @Test
  void dockerHostBeatsDockerContextWhichBeatsTheCurrentContext() {
    context("current", "unix:///current.sock");
    context("named", "unix:///named.sock");
    Lab.write(config.resolve("config.json"), "{\"currentContext\":\"current\"}");

    assertThat(find().uri()).hasPath("/current.sock");
    assertThat(find("DOCKER_CONTEXT", "named").uri()).hasPath("/named.sock");
    assertThat(find("DOCKER_CONTEXT", "named", "DOCKER_HOST", "unix:///host.sock").uri())
        .hasPath("/host.sock");
  }

  @Test
  void aContextThatDoesNotExistIsNotTakenForTheDefault() {
    assertThatThrownBy(() -> find("DOCKER_CONTEXT", "gone"))
        .message()
        .contains("\"gone\"", "docker context ls");
  }

  @Test
  void verifyingNeedsTheCaAndMovesToTheTlsPort() {
    String[] variables = {"DOCKER_HOST", "tcp://engine.example", "DOCKER_TLS_VERIFY", "1"};
    assertThatThrownBy(() -> find(variables)).message().contains("ca.pem", "DOCKER_CERT_PATH");

    new TestAuthority().writeTo(config);

    assertThat(find(variables).uri()).hasPort(2376);
    assertThat(find(variables).tls()).isNotNull();
  }

  private void context(String name, String host) {
    Lab.write(
        config.resolve("contexts/meta/" + Digest.of(name).hex() + "/meta.json"),
        Lab.json("{'Endpoints':{'docker':{'Host':'%s'}}}", host).toString());
  }

  private EngineAddress find(String... namesAndValues) {
    Map<String, String> variables = new HashMap<>(Map.of("DOCKER_CONFIG", config.toString()));
    for (int i = 0; i < namesAndValues.length; i += 2) {
      variables.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return EngineAddress.find(new Environment(variables));
  }
}
