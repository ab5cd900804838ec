package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.copy.Copier;
import io.github.dockerdigest.copy.CopyProgress;
import io.github.dockerdigest.copy.CopyReport;
import io.github.dockerdigest.copy.CopySpecs;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

final class CopyCommand extends DetailingCommand {
  private final Supplier<Optional<String>> source =
      syntax.atMostOne("SOURCE", "The tag to follow, or a digest.");
  private final Supplier<Optional<String>> target = syntax.atMostOne("TARGET", "The tag to set.");
  private final Supplier<Boolean> dryRun =
      syntax.toggle("--dry-run", "Say what would be sent, and change nothing.");
  private final Supplier<Boolean> recheck =
      syntax.toggle(
          "--recheck",
          "Look for every blob and manifest at the target, even if the digests agree.");

  CopyCommand() {
    super(
        "Make a tag in one registry follow a tag in another. Needs no engine.",
        """
        Without arguments it makes every copy that the settings or the Puppet class list.

        Examples:
          docker-digest copy ci.example.org/ns/foo:latest prod.example.org/ns/foo:success
          docker-digest copy --platform linux/arm64 --dry-run nginx:1.27 edge.example.org/nginx:1.27
        """);
  }

  @Override
  int run(Wiring wiring, Output output) {
    Invocation invocation = wiring.invocation();
    Copier copier =
        new Copier(
            wiring.host(),
            invocation.terminal() ? new ProgressLine(invocation.err()) : CopyProgress.SILENT);
    Copier.Mode mode = dryRun.get() ? Copier.Mode.DRY_RUN : Copier.Mode.COPY;
    List<CopyReport> reports =
        copies(wiring.settings()).stream()
            .map(copy -> copier.run(copy, Copier.Logins.DOCKER, mode, recheck.get()))
            .toList();
    output.result(
        Output.images(reports, wiring.quotas()),
        () -> reports.stream().flatMap(CopyCommand::lines).toList());
    List<ErrorInfo> problems =
        reports.stream().map(CopyReport::error).filter(Objects::nonNull).distinct().toList();
    problems.forEach(output::problem);
    boolean changed = reports.stream().anyMatch(report -> !report.changes().isEmpty());
    return status(changed, !problems.isEmpty());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(
        Setting.TIMEOUT, Setting.PLATFORM, Setting.ALLOW_INSECURE_REGISTRY, Setting.CERTS_DIR);
  }

  private List<Copy> copies(Settings settings) {
    return source
        .get()
        .map(from -> List.of(named(from, settings)))
        .orElseGet(() -> listed(settings));
  }

  private Copy named(String from, Settings settings) {
    String to =
        target
            .get()
            .orElseThrow(
                () ->
                    new AgentException(
                        ErrorKind.CONFIG,
                        "the TARGET is missing; write `docker-digest copy SOURCE TARGET`"));
    return new Copy(
        Reference.parse(from),
        Reference.parse(to),
        settings.fromFlag(Setting.PLATFORM).orElse(null));
  }

  private static List<Copy> listed(Settings settings) {
    List<Copy> listed = CopySpecs.of(settings);
    if (listed.isEmpty()) {
      throw new AgentException(
          ErrorKind.CONFIG,
          "there is nothing to copy; name a SOURCE and a TARGET, or list `copies` in the settings");
    }
    return listed;
  }

  private static Stream<String> lines(CopyReport report) {
    Stream<String> said =
        report.error() == null && report.changes().isEmpty()
            ? Stream.of(report.status() + " at " + report.targetDigest())
            : report.changes().stream();
    Stream<String> held = Stream.ofNullable(report.detail()).map(why -> "flapping: " + why);
    return Stream.concat(said, held).map(line -> report.image().familiar() + ": " + line);
  }
}
