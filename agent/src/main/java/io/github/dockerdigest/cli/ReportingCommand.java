package io.github.dockerdigest.cli;

import io.github.dockerdigest.sync.ImageReport;
import java.util.List;
import picocli.CommandLine.Option;

/** A command whose result is a list of images. */
abstract class ReportingCommand extends AgentCommand {
  private static final int CHANGES = 2;
  private static final int FAILURES = 4;

  @Option(
      names = "--detailed-exitcodes",
      description = "Exit with 2 for changes, made or pending, 4 for failures and 6 for both.")
  boolean detailedExitCodes;

  abstract List<ImageReport> reports(Wiring wiring);

  @Override
  final int run(Wiring wiring, Output output) {
    List<ImageReport> reports = reports(wiring);
    output.reports(reports, wiring.quotas());
    boolean failed = reports.stream().anyMatch(report -> report.error() != null);
    boolean changed =
        reports.stream().anyMatch(report -> report.pending() || !report.changes().isEmpty());
    return (failed ? failureStatus() : 0) + (changed && detailedExitCodes ? CHANGES : 0);
  }

  @Override
  final int failureStatus() {
    return detailedExitCodes ? FAILURES : 1;
  }
}
