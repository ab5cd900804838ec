package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.copy.Copier;
import io.github.dockerdigest.copy.CopyProgress;
import io.github.dockerdigest.copy.CopyReport;
import io.github.dockerdigest.copy.CopySpecs;
import io.github.dockerdigest.copy.CopyWorker;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Make a tag in one registry follow a tag in another. Needs no engine.",
    footer = {
      "Without arguments, makes every copy that the settings or the Puppet class list.",
      "",
      "Examples:",
      "  docker-digest copy ci.example.org/ns/foo:latest prod.example.org/ns/foo:success",
      "  docker-digest copy --platform linux/arm64 --dry-run nginx:1.27 edge.example.org/nginx:1.27"
    })
final class CopyCommand extends DetailedExitCodeCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "SOURCE",
      description = "The tag to follow, or a digest.")
  @Nullable String source;

  @Parameters(index = "1", arity = "0..1", paramLabel = "TARGET", description = "The tag to set.")
  @Nullable String target;

  @Option(names = "--dry-run", description = "Show what would be uploaded, and change nothing.")
  boolean dryRun;

  @Option(
      names = "--recheck",
      description = "Check that the target has every blob and manifest, even if the digests match.")
  boolean recheck;

  /** Set by the parent process; see {@link CopyWorker}. */
  @Option(names = "--worker", hidden = true)
  boolean worker;

  @Override
  int run(Wiring wiring, Output output) {
    Invocation invocation = wiring.invocation();
    if (worker) {
      return runAsWorker(wiring);
    }
    Copier copier =
        new Copier(
            wiring.resolver(),
            "command",
            invocation.terminal() ? new ProgressLine(invocation.err()) : CopyProgress.SILENT);
    Copier.Mode mode = dryRun ? Copier.Mode.DRY_RUN : Copier.Mode.COPY;
    if (!dryRun) {
      wiring.summary().begin();
    }
    List<CopyReport> reports =
        copies(wiring.settings()).stream()
            .map(copy -> copier.run(copy, Copier.Logins.DOCKER, mode, recheck))
            .toList();
    output.result(
        Output.images(reports, wiring.quotas()),
        () -> reports.stream().flatMap(CopyCommand::lines).toList());
    List<ErrorInfo> problems =
        reports.stream().map(CopyReport::error).filter(Objects::nonNull).distinct().toList();
    problems.forEach(output::problem);
    wiring.summary().send(images -> {});
    boolean changed = reports.stream().anyMatch(report -> !report.changes().isEmpty());
    return status(changed, !problems.isEmpty());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(
        Setting.TIMEOUT, Setting.PLATFORM, Setting.ALLOW_INSECURE_REGISTRY, Setting.CERTS_DIR);
  }

  private static int runAsWorker(Wiring wiring) {
    try {
      CopyReport report = CopyWorker.handle(wiring.invocation().in(), wiring.resolver());
      wiring.invocation().out().println(Json.string(report));
      return 0;
    } catch (IOException e) {
      // Jackson's message could quote the credentials in the request.
      throw new AgentException(
          ErrorCode.INVALID_REQUEST, "could not read the copy request on stdin");
    }
  }

  private List<Copy> copies(Settings settings) {
    if (source == null) {
      return listed(settings);
    }
    if (target == null) {
      throw new AgentException(
          ErrorCode.INVALID_ARGUMENTS,
          "the TARGET is missing; write `docker-digest copy SOURCE TARGET`");
    }
    return List.of(
        new Copy(
            Reference.parse(source),
            Reference.parse(target),
            settings.fromFlag(Setting.PLATFORM).orElse(null)));
  }

  private static List<Copy> listed(Settings settings) {
    List<Copy> listed = CopySpecs.of(settings);
    if (listed.isEmpty()) {
      throw new AgentException(
          ErrorCode.INVALID_ARGUMENTS,
          "there is nothing to copy; name a SOURCE and a TARGET, or list `copies` in the settings");
    }
    return listed;
  }

  private static Stream<String> lines(CopyReport report) {
    Stream<String> changes =
        report.error() == null && report.changes().isEmpty()
            ? Stream.of(report.status() + " at " + report.targetDigest())
            : report.changes().stream();
    Stream<String> held = Stream.ofNullable(report.detail()).map(why -> "flapping: " + why);
    return Stream.concat(changes, held).map(line -> report.image().familiar() + ": " + line);
  }
}
