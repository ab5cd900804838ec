package io.github.dockerdigest.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.pin.Pin;
import io.github.dockerdigest.pin.Summary;
import io.github.dockerdigest.settings.Setting;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

final class PinCommand extends DetailingCommand {
  private final Supplier<List<Path>> paths =
      syntax.atLeastOne("PATH", Path.class, "A file, or a folder without what git ignores.");
  private final Supplier<Boolean> add =
      syntax.toggle("--add", "Also pin references that have no digest yet.");
  private final Supplier<Boolean> check =
      syntax.toggle("--check", "Show a diff, write nothing, and exit with 2 where there is one.");
  private final Supplier<Boolean> contentOnly =
      syntax.toggle(
          "--content-only",
          "Keep a pin while no platform's content has changed and it can be pulled.");
  private final Supplier<Boolean> commit =
      syntax.toggle("--commit", "Commit the edits, and nothing else.");
  private final Supplier<Boolean> push =
      syntax.toggle("--push", "Commit and push; rebase where another push came first.");

  PinCommand() {
    super(
        "Update the digests of name:tag@sha256:... in files. Needs no engine.",
        """
        The comment `docker-digest: ignore`, on a line or alone above it, exempts that line.

        Examples:
          docker-digest pin --add data/ Dockerfile
          docker-digest pin --check .
          docker-digest pin --content-only --push .
        """);
  }

  @Override
  int run(Wiring wiring, Output output) {
    Pin.Report report =
        new Pin(
                wiring.host(),
                new Pin.Request(
                    paths.get(),
                    action(),
                    add.get(),
                    contentOnly.get(),
                    wiring.settings().fromFlag(Setting.PLATFORM).orElse(null)))
            .run();
    Map<String, Object> fields = new HashMap<>(Output.images(report.entries(), wiring.quotas()));
    fields.put("commit", JsonNodeFactory.instance.textNode(report.git().commit()));
    fields.put("pushed", report.git().pushed());
    Optional.ofNullable(report.git().error()).ifPresent(error -> fields.put("error", error));
    output.result(
        fields,
        () ->
            Stream.concat(
                    report.diff().stream().map(line -> coloured(line, output.colour())),
                    Summary.lines(report).stream())
                .toList());
    Summary.notes(report).forEach(wiring.invocation().err()::println);
    List<ErrorInfo> problems = Summary.problems(report);
    problems.forEach(output::problem);
    boolean changed =
        report.git().pushed()
            || report.entries().stream().anyMatch(entry -> entry.newDigest() != null);
    return check.get() && changed && problems.isEmpty()
        ? CHANGES
        : status(changed, !problems.isEmpty());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return REGISTRY_SETTINGS;
  }

  private Pin.Action action() {
    if (check.get() && (commit.get() || push.get())) {
      throw new AgentException(
          ErrorKind.CONFIG,
          "--check writes nothing, so there is nothing to commit or push; leave one of them out");
    }
    if (commit.get() || push.get()) {
      return push.get() ? Pin.Action.PUSH : Pin.Action.COMMIT;
    }
    return check.get() ? Pin.Action.CHECK : Pin.Action.WRITE;
  }

  private static String coloured(String line, boolean wanted) {
    return switch (line.charAt(0)) {
      case '-' -> Colour.RED.on(line, wanted);
      case '+' -> Colour.GREEN.on(line, wanted);
      default -> Colour.CYAN.on(line, wanted);
    };
  }
}
