package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.reconcile.ImageNames;
import io.github.dockerdigest.settings.Setting;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "Show what changed on this host, when and why.",
    footer = {"Examples:", "  docker-digest history", "  docker-digest history nginx:1.27 --json"})
final class HistoryCommand extends AgentCommand {
  @Parameters(paramLabel = "IMAGE|CONTAINER", description = "Default: all.")
  List<String> images = new ArrayList<>();

  @Override
  int run(Wiring wiring, Output output) {
    List<Event> all = wiring.state(wiring.settings()).history().events();
    List<Reference> wanted =
        images.stream().flatMap(name -> imagesNamed(name, all, wiring)).toList();
    List<Event> events =
        all.stream()
            .filter(
                event ->
                    images.isEmpty()
                        || wanted.contains(event.image())
                        || event.image().equals(Event.ALL_IMAGES))
            .toList();
    Table table = new Table("TIME", "IMAGE", "ACTION", "WORKLOADS", "BY", "WHY");
    for (Event event : events) {
      table.add(
          event.time().truncatedTo(ChronoUnit.SECONDS).toString(),
          ReportTable.name(event.subject()),
          event.action().toString(),
          String.join(", ", event.workloads()),
          event.by() + (event.user() == null ? "" : " (" + event.user() + ")"),
          event.why());
      // Digests are not abbreviated, so that they can be pasted into Puppet's `ensure`.
      Optional.ofNullable(event.from()).ifPresent(from -> table.addLine("  from " + from));
      Optional.ofNullable(event.to()).ifPresent(to -> table.addLine("  to   " + to));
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
   * The output of each image's latest failure and hooks. {@code --json} has the output of every
   * event.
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

  /**
   * Returns the images that an image, container or service name refers to. The history is searched
   * first, because it includes removed containers and needs no Docker engine.
   */
  private static Stream<Reference> imagesNamed(String name, List<Event> events, Wiring wiring) {
    if (!ImageNames.mayBeWorkload(name)) {
      return Stream.of(Reference.parse(name));
    }
    List<Reference> known =
        events.stream()
            .filter(
                event ->
                    event.workloads().contains(name)
                        || Reference.tryParse(name).equals(Optional.of(event.image())))
            .map(Event::image)
            .toList();
    return known.isEmpty()
        ? Stream.of(ReportingCommand.imageInUse(name, wiring.reconciler(true)))
        : known.stream();
  }
}
