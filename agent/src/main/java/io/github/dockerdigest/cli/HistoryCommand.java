package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.state.Event;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

final class HistoryCommand extends AgentCommand {
  private final Supplier<List<String>> images = syntax.any("IMAGE", "Default: all.");

  HistoryCommand() {
    super(
        "Show what changed on this host, when and why.",
        """
        Examples:
          docker-digest history
          docker-digest history nginx:1.27 --json
        """);
  }

  @Override
  int run(Wiring wiring, Output output) {
    List<Reference> wanted = images.get().stream().map(Reference::parse).toList();
    List<Event> events =
        wiring.host().state().history().events().stream()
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
        () -> events.isEmpty() ? List.of("Nothing has changed yet.") : table.lines());
    return 0;
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of();
  }

  private static String abbreviated(@Nullable Digest digest) {
    return digest == null ? "" : digest.abbreviated();
  }
}
