package io.github.dockerdigest.spec;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads hooks from YAML. */
final class HooksParser {
  private static final String EXAMPLE =
      "{before-stop: {exec: [pg_dump, -f, /backup/db.sql], in: db, timeout: 10m}}";
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(5);
  private static final List<String> POINTS =
      Stream.of(Hook.Point.values()).map(Hook.Point::toString).toList();
  private static final List<String> FIELDS =
      List.of("exec", "run", "host", "in", "only", "timeout");

  private HooksParser() {}

  static List<Hook> parse(String text) {
    List<Hook> hooks = new ArrayList<>();
    YamlValue.parse(text, EXAMPLE)
        .fields("hooks", POINTS)
        .forEach(
            (name, value) ->
                value
                    .items()
                    .forEach(
                        item -> hooks.add(hook(Values.parseChoice(Hook.Point.class, name), item))));
    return hooks;
  }

  private static Hook hook(Hook.Point point, YamlValue value) {
    String what = "a hook in " + point;
    Map<String, YamlValue> fields = value.fields(what, FIELDS);
    List<Hook.Kind> kinds =
        Stream.of(Hook.Kind.values()).filter(kind -> fields.containsKey(kind.toString())).toList();
    if (kinds.size() != 1) {
      throw value.invalid(what + " needs exactly one of exec, run and host");
    }
    Hook.Kind kind = kinds.get(0);
    List<String> command =
        requireNonNull(fields.get(kind.toString())).command(kind + " in " + point);
    Optional<String> in = Optional.ofNullable(fields.get("in")).map(each -> each.text(what));
    if (in.isPresent() && kind != Hook.Kind.EXEC) {
      throw value.invalid(what + " has `in`, which only exec takes");
    }
    if (in.isEmpty() && kind == Hook.Kind.EXEC && point == Hook.Point.BEFORE_START) {
      throw value.invalid(
          "exec in before-start needs `in`, as the workload is stopped; or use run");
    }
    return new Hook(
        point,
        kind,
        command,
        in.orElse(""),
        Optional.ofNullable(fields.get("only")).map(each -> each.texts(what)).orElse(List.of()),
        Optional.ofNullable(fields.get("timeout"))
            .map(each -> Durations.parsePositive(each.text(what)))
            .orElse(DEFAULT_TIMEOUT));
  }
}
