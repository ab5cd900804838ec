package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.reconcile.ImageDetails;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.PlannedUpdate;
import io.github.dockerdigest.reconcile.Reconciler;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Renders reports as text: a table of statuses, and then what was or would be done. */
final class ReportTable {
  private ReportTable() {}

  static List<String> lines(List<ImageReport> reports, boolean colour) {
    List<String> changes = new ArrayList<>();
    for (ImageReport report : reports) {
      report
          .changes()
          .forEach(change -> changes.add(name(report.image()) + ": " + abbreviated(change)));
    }
    return join(
        join(table(reports, colour), changes),
        reports.stream().flatMap(ReportTable::waiting).toList());
  }

  /** What waits for an image, and what would let it out. */
  private static Stream<String> waiting(ImageReport report) {
    ImageDetails details = report.details();
    ImageDetails.Waiting waiting = details.waiting();
    if (waiting == null) {
      return Stream.empty();
    }
    String digest = abbreviated(waiting.digest().toString());
    return Stream.of(
            name(report.image()) + ":",
            "  waiting:    "
                + (waiting.version().isEmpty() ? digest : waiting.version() + " (" + digest + ")"),
            waiting.until() == null ? "" : "  until:      " + waiting.until(),
            details.source() == null ? "" : "  source:     " + details.source(),
            waiting.command() == null ? "" : "  next step:  " + waiting.command())
        .filter(line -> !line.isEmpty());
  }

  /** Each update with its numbered steps, after the table. */
  static List<String> lines(Reconciler.Plan plan, boolean colour) {
    List<String> steps = new ArrayList<>();
    for (PlannedUpdate update : plan.updates()) {
      steps.add(String.join(", ", update.images().stream().map(ReportTable::name).toList()) + ":");
      int number = 1;
      for (Change step : update.steps()) {
        String reason =
            step.description().contains(step.reason()) ? "" : " (" + step.reason() + ")";
        steps.add("  " + number++ + ". " + abbreviated(step.planned() + reason));
      }
    }
    return join(table(plan.images(), colour), steps);
  }

  private static List<String> table(List<ImageReport> reports, boolean colour) {
    if (reports.isEmpty()) {
      return List.of(
          "No container, service or setting names an image. Name one: docker-digest check"
              + " nginx:1.27");
    }
    Table table = new Table("IMAGE", "STATUS", "VERSION", "CONTAINERS", "WHY");
    for (ImageReport report : reports) {
      table.add(
          name(report.image()),
          colourOf(report).on(report.status().toString(), colour),
          report.details().version(),
          workloads(report),
          why(report));
    }
    return table.lines();
  }

  private static List<String> join(List<String> table, List<String> below) {
    return below.isEmpty()
        ? table
        : Stream.of(table, List.of(""), below).flatMap(List::stream).toList();
  }

  static String name(String image) {
    return abbreviated(
        Reference.tryParse(image)
            .filter(parsed -> parsed.toString().equals(image))
            .map(Reference::familiar)
            .orElse(Text.printable(image)));
  }

  private static String abbreviated(String text) {
    return text.replaceAll("(sha256:[0-9a-f]{12})[0-9a-f]{52}", "$1");
  }

  private static String workloads(ImageReport report) {
    return Stream.concat(report.containers().stream(), report.services().stream())
        .map(workload -> workload.name() + note(workload))
        .collect(Collectors.joining(", "));
  }

  private static String note(ImageReport.Workload workload) {
    List<String> notes = new ArrayList<>();
    if (workload.down()) {
      notes.add("down");
    } else if (!workload.state().isEmpty()) {
      notes.add(workload.state());
    }
    if (workload.quarantined()) {
      notes.add("quarantined");
    }
    if (workload.stale()) {
      notes.add(workload.skipped() ? "stale, skipped" : "stale");
    }
    return notes.isEmpty() ? "" : " (" + String.join(", ", notes) + ")";
  }

  private static String why(ImageReport report) {
    ErrorInfo error = report.error();
    return error == null || !report.detail().isEmpty()
        ? report.detail()
            + (report.probationUntil() == null
                ? ""
                : "; on probation until " + report.probationUntil())
        : error.kind().toString().replace('_', ' ');
  }

  private static Colour colourOf(ImageReport report) {
    return switch (report.status()) {
      case CURRENT -> Colour.GREEN;
      case OUTDATED, MISSING -> Colour.YELLOW;
      case HELD -> Colour.CYAN;
      case LOCAL -> Colour.DIM;
      case UNKNOWN -> Colour.RED;
    };
  }
}
