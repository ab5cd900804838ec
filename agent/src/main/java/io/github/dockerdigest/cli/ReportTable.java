package io.github.dockerdigest.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.PlannedUpdate;
import io.github.dockerdigest.reconcile.Reconciler;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Renders reports as text: a table of statuses, and then what was or would be done. Some methods
 * take a report as JSON, because the {@code status} command receives it in that form.
 */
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
        reports.stream().map(Json::tree).flatMap(ReportTable::waiting).toList());
  }

  /**
   * Describes the image's pending update, if any: its version, how long it is held, and the command
   * that would deploy it.
   */
  static Stream<String> waiting(JsonNode report) {
    JsonNode waiting = report.path("waiting");
    if (!waiting.isObject()) {
      return Stream.empty();
    }
    String digest = abbreviated(Json.text(waiting.path("digest")));
    String version = Json.text(waiting.path("version"));
    boolean hasFailed = Json.text(waiting.path("hold")).equals(Reason.QUARANTINED.toString());
    return Stream.of(
            name(Json.text(report.path("image"))) + ":",
            "  waiting:    " + (version.isEmpty() ? digest : version + " (" + digest + ")"),
            labelled("  until:      ", waiting.path("until")),
            labelled("  source:     ", report.path("source")),
            labelled(hasFailed ? "  to retry:   " : "  next step:  ", waiting.path("command")))
        .filter(line -> !line.isEmpty());
  }

  private static String labelled(String label, JsonNode value) {
    return Json.text(value).isEmpty() ? "" : label + Json.text(value);
  }

  /** The table, followed by each update with its numbered steps. */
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
      JsonNode json = Json.tree(report);
      table.add(
          name(report.image()),
          colourOf(report).on(report.status().toString(), colour),
          report.details().version(),
          workloads(json),
          why(json));
    }
    return table.lines();
  }

  static List<String> join(List<String> table, List<String> below) {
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

  static String workloads(JsonNode report) {
    return Stream.of("containers", "services")
        .flatMap(kind -> Json.elements(report.path(kind)).stream())
        .map(workload -> Json.text(workload.path("name")) + note(workload))
        .collect(Collectors.joining(", "));
  }

  private static String note(JsonNode workload) {
    List<String> notes = new ArrayList<>();
    if (workload.path("down").asBoolean()) {
      notes.add("down");
    } else if (workload.has("state")) {
      notes.add(Json.text(workload.path("state")));
    }
    if (workload.path("quarantined").asBoolean()) {
      notes.add("quarantined");
    }
    if (workload.path("stale").asBoolean()) {
      notes.add(workload.path("skipped").asBoolean() ? "stale, skipped" : "stale");
    }
    return notes.isEmpty() ? "" : " (" + String.join(", ", notes) + ")";
  }

  static String why(JsonNode report) {
    String detail = Json.text(report.path("detail"));
    return detail.isEmpty() && report.path("error").isObject()
        ? Json.text(report.at("/error/kind")).replace('_', ' ')
        : detail
            + labelled(
                (detail.isEmpty() ? "" : "; ") + "on probation until ",
                report.path("probation_until"));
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
