package io.github.dockerdigest.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HooksTest {
  @Test
  void argumentsStayTextAndSurviveBeingStored() {
    Hooks hooks =
        Hooks.parse(
            "{before_stop: [{exec: [a, 010, no, '$(id)'], in: db, timeout: 90s}, {host: [b]}]}");

    assertThat(hooks.all())
        .containsExactly(
            new Hook(
                Hook.Point.BEFORE_STOP,
                Hook.Kind.EXEC,
                List.of("a", "010", "no", "$(id)"),
                "db",
                List.of(),
                Duration.ofSeconds(90)),
            new Hook(
                Hook.Point.BEFORE_STOP,
                Hook.Kind.HOST,
                List.of("b"),
                "",
                List.of(),
                Duration.ofMinutes(5)));
    assertThat(Hooks.parse(hooks.toString())).isEqualTo(hooks);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hunter2                                              | hooks must be a map
          {before-stop: {exec: [hunter2}                       | not valid YAML
          {pre-stop: {exec: [a]}}                              | no key "pre-stop", only before-stop
          {before-stop: [a, hunter2]}                          | a hook in before-stop must be a map
          {before-stop: {exec: a hunter2}}                     | exec in before-stop is not a list
          {before-stop: {exec: []}}                            | exec in before-stop is not a list
          {before-stop: {exec: [[hunter2]]}}                   | in place of text
          {before-stop: {exec: [a], run: [b]}}                 | exactly one of
          {before-stop: {run: [a], in: db}}                    | only exec takes
          {before-start: {exec: [a]}}                          | needs `in`
          {after-update: {run: [a]}, after_update: {run: [b]}} | after-update is set twice
          """)
  void aWrongValueNamesTheCauseAndNoArgument(String text, String cause) {
    assertThatThrownBy(() -> Hooks.parse(text))
        .hasMessageContainingAll(cause, "; write {before-stop")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void theHooksOfLabelsAreForTheirOwnWorkloadsAndRunOnce() {
    UpdatePolicy migrate = label("{before-start: {run: [migrate]}}");

    Hooks merged =
        PolicyLabels.hooksOf(
                Map.of(
                    "container a",
                    migrate,
                    "container b",
                    migrate,
                    "container c",
                    label("{after-update: {exec: [warm]}}"),
                    "container d",
                    UpdatePolicy.EMPTY),
                UpdatePolicy.EMPTY.with(PolicyKey.HOOKS, "{after-rollback: {host: [page]}}"))
            .hooks();

    assertThat(merged.all())
        .extracting(Hook::only)
        .containsExactly(List.of("a", "b"), List.of("c"), List.of("d"));
  }

  @Test
  void aLabelRunsNothingOnTheHost() {
    assertThatThrownBy(() -> label("{after-update: {host: [/bin/true]}}"))
        .hasMessageContaining("cannot run a command on the host");
  }

  private static UpdatePolicy label(String hooks) {
    return PolicyLabels.parse("container a", Map.of(PolicyLabels.HOOKS, hooks), Map.of());
  }
}
