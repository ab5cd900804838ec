package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.sync.ImageReport;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Images for people: how each stands and why, then what was done. */
final class ReportTable {
  private ReportTable() {}

  static List<String> lines(List<ImageReport> reports, boolean colour) {
    if (reports.isEmpty()) {
      return List.of(
          "No container, service or setting names an image. Name one: docker-digest check"
              + " nginx:1.27");
    }
    Table table = new Table("IMAGE", "STATUS", "CONTAINERS", "WHY");
    List<String> changes = new ArrayList<>();
    for (ImageReport report : reports) {
      String name = name(report.image());
      table.add(
          name,
          colourOf(report).on(report.status().toString(), colour),
          workloads(report),
          why(report));
      report.changes().forEach(change -> changes.add(name + ": " + abbreviated(change)));
    }
    return changes.isEmpty()
        ? table.lines()
        : Stream.of(table.lines(), List.of(""), changes).flatMap(List::stream).toList();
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
    return workload.skipped() ? " (stale, skipped)" : workload.stale() ? " (stale)" : "";
  }

  private static String why(ImageReport report) {
    ErrorInfo error = report.error();
    return error == null || !report.detail().isEmpty()
        ? report.detail()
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
