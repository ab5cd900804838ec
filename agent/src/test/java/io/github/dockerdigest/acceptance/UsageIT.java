package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageIT extends LabTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "localhost/App:v1|lower case|localhost/app:v1",
        "https://localhost/app:v1|URL|localhost/app:v1",
        "localhost/app@sha256:0123456789ab|12 digits|docker-digest resolve",
        "' localhost/app:v1 '|space|localhost/app:v1",
      })
  void aMistypedReferenceNamesTheCauseAndTheCorrection(String typed, String cause, String remedy) {
    assertThatImage(agent.json("check", typed).exits(1))
        .is("unknown")
        .has("image", typed)
        .failedWith("invalid_reference", cause, remedy);
    assertThat(agent.run("resolve", typed).exits(1).stderr()).contains(cause, remedy);
  }

  @ParameterizedTest
  @CsvSource({
    "chekc, check",
    "check --ofline, --offline",
    "resolve, IMAGE",
    "copy localhost/app, the TARGET is missing",
    "copy, there is nothing to copy",
    "check --timeout=soon, 30s",
    "check --platform=linux/, linux/",
    "check --detailed-exitcodes --nonsense, --nonsense",
  })
  void badUsageExitsWithOneAndSaysWhy(String arguments, String hint) {
    Ran ran = agent.run(arguments.split(" ")).exits(1);

    assertThat(ran.stderr()).contains(hint).doesNotContain("Exception");
    assertThat(ran.stdout()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--help", "check --help", "sync --help", "resolve --help"})
  void helpHasExamples(String arguments) {
    assertThat(agent.run(arguments.split(" ")).succeeds().stdout())
        .containsPattern("(?s)Examples.*docker-digest ");
  }

  @ParameterizedTest
  @CsvSource({
    "--json history --help, history",
    "--timeout 5s copy --help, copy",
    "--container api sync --help, sync",
    "--container api --container check --restart sync --help, sync",
    "--container=api sync --help, sync",
    "--json rollback api --help, rollback",
  })
  void optionsMayComeFirstAndTheirValuesAreNoCommands(String arguments, String command) {
    assertThat(agent.run(arguments.split(" ")).succeeds().stdout())
        .startsWith("Usage: docker-digest " + command + " ");
  }

  @Test
  void aMissingEngineIsNamedAlsoInJson() {
    Path socket = agent.home().resolve("no-engine");
    agent.env("DOCKER_HOST", "unix://" + socket);

    assertThat(agent.run("check").exits(1).stderr()).contains(socket.toString());
    assertThatImage(agent.json("check", app.latest()).exits(1))
        .is("unknown")
        .failedWith("engine", socket.toString());
  }

  @Test
  void aHostWithoutContainersHasNothingToReport() {
    assertThat(agent.json("check", "--detailed-exitcodes").exits(0).json())
        .isEqualTo(Lab.json("{'schema':1,'images':[]}"));
  }

  @Test
  void theRealProcessWritesUtf8AndItsStatusInAnyLocale() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    app.push(app.image("2"));

    Ran ran =
        agent.env("LC_ALL", "C").start("check", "--detailed-exitcodes", app.latest()).finish();

    assertThat(ran.exits(2).stdout()).contains("1 → 2");
    assertThat(ran.stderr()).isEmpty();
  }
}
