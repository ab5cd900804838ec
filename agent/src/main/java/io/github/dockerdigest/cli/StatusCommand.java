package io.github.dockerdigest.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.daemon.StatusClient;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    description = "Show the resident agent's latest results, and whether it is degraded.",
    footer = {"Example:", "  docker-digest status --json"})
final class StatusCommand extends AgentCommand {

  @Override
  int run(Wiring wiring, Output output) {
    Settings settings = wiring.settings();
    JsonNode status =
        StatusClient.ask(settings.socket(), Deadline.after(settings.get(Setting.TIMEOUT)));
    Map<String, JsonNode> fields = new HashMap<>();
    status.properties().forEach(field -> fields.put(field.getKey(), field.getValue()));
    output.result(fields, () -> lines(status, output.colour()));
    return 0;
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(Setting.SOCKET);
  }

  private static List<String> lines(JsonNode status, boolean colour) {
    boolean degraded = status.path("degraded").asBoolean();
    List<String> lines = new ArrayList<>();
    lines.add(
        "The resident agent is "
            + (degraded
                ? Colour.RED.on("degraded", colour) + ":"
                : Colour.GREEN.on("healthy", colour) + "."));
    status.path("causes").forEach(cause -> lines.add("  " + Json.text(cause.path("message"))));
    Table table =
        new Table("IMAGE", "STATUS", "VERSION", "CONTAINERS", "LAST RESOLVED", "NEXT", "WHY");
    for (JsonNode image : status.path("images")) {
      table.add(
          ReportTable.name(Json.text(image.path("image"))),
          Json.text(image.path("status")),
          Json.text(image.path("version")),
          ReportTable.workloads(image),
          time(image.path("last_resolution_time")),
          time(image.path("next_resolution_time")),
          ReportTable.why(image));
    }
    if (!status.path("images").isEmpty()) {
      lines.add("");
      lines.addAll(
          ReportTable.join(
              table.lines(),
              Json.elements(status.path("images")).stream()
                  .flatMap(ReportTable::waiting)
                  .toList()));
    }
    if (!status.path("copies").isEmpty()) {
      lines.add("");
      lines.addAll(copies(status.path("copies")));
    }
    return lines;
  }

  private static List<String> copies(JsonNode copies) {
    Table table = new Table("COPY", "OF", "STATUS", "LAST RESOLVED", "NEXT", "WHY");
    for (JsonNode copy : copies) {
      table.add(
          ReportTable.name(Json.text(copy.path("image"))),
          ReportTable.name(Json.text(copy.path("source"))),
          Json.text(copy.path("status")),
          time(copy.path("last_resolution_time")),
          copy.path("in_progress").asBoolean() ? "now" : time(copy.path("next_resolution_time")),
          Json.text(copy.at("/error/kind")));
    }
    return table.lines();
  }

  private static String time(JsonNode time) {
    return Json.text(time).replaceFirst("\\.[0-9]+Z$", "Z");
  }
}
