package io.github.dockerdigest.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.pin.Pin;
import io.github.dockerdigest.pin.PinResult;
import io.github.dockerdigest.pin.Summary;
import io.github.dockerdigest.settings.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Update the digests of name:tag@sha256:... in files. Needs no engine.",
    footer = {
      "To skip a line, put the comment `docker-digest: ignore` on it, or alone above it.",
      "The comment `docker-digest: track=minor` moves that line's tag to higher versions.",
      "",
      "Examples:",
      "  docker-digest pin --add data/ Dockerfile",
      "  docker-digest pin --check .",
      "  docker-digest pin --track minor .",
      "  docker-digest pin --content-only --push ."
    })
final class PinCommand extends DetailedExitCodeCommand {
  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "A file or a directory. In a directory, files that git ignores are skipped.")
  List<Path> paths = new ArrayList<>();

  @Option(names = "--add", description = "Also pin references that have no digest yet.")
  boolean add;

  @Option(
      names = "--check",
      description = "Show a diff, write nothing, and exit with 2 if a pin is out of date.")
  boolean check;

  @Option(
      names = "--content-only",
      description = "Keep a pin if no platform's content has changed and it can still be pulled.")
  boolean contentOnly;

  @Option(names = "--commit", description = "Commit the edits, and nothing else.")
  boolean commit;

  @Option(names = "--push", description = "Commit and push; rebase if the remote branch has moved.")
  boolean push;

  @Override
  int run(Wiring wiring, Output output) {
    Pin.Report report =
        new Pin(
                wiring.resolver(),
                wiring.invocation().environment(),
                new Pin.Request(
                    paths,
                    action(),
                    add,
                    contentOnly,
                    wiring.settings().fromFlag(Setting.PLATFORM).orElse(null),
                    wiring.settings().policies().general()))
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
    List<ErrorInfo> errors = Summary.errors(report);
    errors.forEach(output::problem);
    boolean changed =
        report.git().pushed() || report.entries().stream().anyMatch(PinResult::changes);
    return check && changed && errors.isEmpty() ? CHANGES : status(changed, !errors.isEmpty());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return TRACKING_SETTINGS;
  }

  private Pin.Action action() {
    if (check && (commit || push)) {
      throw new AgentException(
          ErrorCode.INVALID_ARGUMENTS,
          "--check writes nothing, so there is nothing to commit or push; leave one of them out");
    }
    if (commit || push) {
      return push ? Pin.Action.PUSH : Pin.Action.COMMIT;
    }
    return check ? Pin.Action.CHECK : Pin.Action.WRITE;
  }

  private static String coloured(String line, boolean wanted) {
    return switch (line.charAt(0)) {
      case '-' -> Colour.RED.on(line, wanted);
      case '+' -> Colour.GREEN.on(line, wanted);
      default -> Colour.CYAN.on(line, wanted);
    };
  }
}
