package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.settings.Setting;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "Show what changed on this host, when and why.",
    footer = {"Examples:", "  docker-digest history", "  docker-digest history nginx:1.27 --json"})
final class HistoryCommand extends AgentCommand {
  @Parameters(paramLabel = "IMAGE", description = "Default: all.")
  List<String> images = new ArrayList<>();

  @Override
  int run(Wiring wiring, Output output) {
    List<Reference> wanted = images.stream().map(Reference::parse).toList();
    List<Event> events =
        wiring.state(wiring.settings()).history().events().stream()
            .filter(event -> wanted.isEmpty() || wanted.contains(event.image()))
            .toList();
    Table table = new Table("TIME", "IMAGE", "ACTION", "FROM", "TO", "WORKLOADS", "BY", "WHY");
    for (Event event : events) {
      table.add(
          event.time().truncatedTo(ChronoUnit.SECONDS).toString(),
          event.image().familiar(),
          event.action().toString(),
          abbreviated(event.from()),
          abbreviated(event.to()),
          String.join(", ", event.workloads()),
          event.by(),
          event.why());
    }
    output.result(
        Map.of("events", events),
        () ->
            events.isEmpty()
                ? List.of("Nothing has changed yet.")
                : Stream.concat(table.lines().stream(), lastOutput(events).stream()).toList());
    return 0;
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of();
  }

  /**
   * The output of each image's latest failure and hooks. {@code --json} has that of every event.
   */
  private static List<String> lastOutput(List<Event> events) {
    Map<String, Event> latest = new LinkedHashMap<>();
    events.stream()
        .filter(event -> !event.logLines().isEmpty())
        .forEach(event -> latest.put(headingOf(event), event));
    List<String> lines = new ArrayList<>();
    latest.forEach(
        (heading, event) -> {
          lines.add("");
          lines.add(heading + " at " + event.time().truncatedTo(ChronoUnit.SECONDS) + ":");
          event.logLines().forEach(line -> lines.add("  | " + line));
        });
    return lines;
  }

  private static String headingOf(Event event) {
    String image = event.image().familiar();
    return event.action().isFailure()
        ? "Last output of " + image + " before its failure"
        : "Output of the hooks of " + image;
  }

  private static String abbreviated(@Nullable Digest digest) {
    return digest == null ? "" : digest.abbreviated();
  }
}
