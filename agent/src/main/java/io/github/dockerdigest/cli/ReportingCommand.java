package io.github.dockerdigest.cli;

import io.github.dockerdigest.sync.ImageReport;
import java.util.List;

/** A command whose result is a list of images. */
abstract class ReportingCommand extends DetailingCommand {

  abstract List<ImageReport> reports(Wiring wiring);

  @Override
  final int run(Wiring wiring, Output output) {
    List<ImageReport> reports = reports(wiring);
    output.reports(reports, wiring.quotas());
    boolean failed = reports.stream().anyMatch(report -> report.error() != null);
    boolean changed =
        reports.stream().anyMatch(report -> report.pending() || !report.changes().isEmpty());
    return status(changed, failed);
  }
}
