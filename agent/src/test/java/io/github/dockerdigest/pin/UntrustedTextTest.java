package io.github.dockerdigest.pin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UntrustedTextTest {
  @ParameterizedTest
  @ValueSource(strings = {"2", "v1.27.3-alpine3.20", "1.0.0-rc.1+build.5", "bookworm-20270101"})
  void aVersionIsSafeToPrint(String version) {
    assertThat(UntrustedText.isSafe(version)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[skip ci]",
        "#1",
        "Fixes 1",
        "gh-1",
        "2-OPS-17",
        "@team",
        "***NO_CI***",
        "2-skip-ci",
        "skip-checks:true",
        "https://git.example/a/b/issues/1",
        "!12",
        "/close"
      })
  void ciAndTrackerKeywordsAreNotSafeToPrint(String label) {
    assertThat(UntrustedText.isSafe(label)).isFalse();
  }

  @Test
  void logCommandsInARegistryErrorAreDisabled() {
    assertThat(UntrustedText.withoutLogCommands("no: ###vso[task.complete] ##[error]"))
        .isEqualTo("no: ## #vso[task.complete] # #[error]");
  }
}
