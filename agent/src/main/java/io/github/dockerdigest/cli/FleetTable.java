package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.fleet.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code fleet} for people. Every name comes from a node, so none is printed as it is. */
final class FleetTable {
  private static final int NAMES_SHOWN = 3;

  private FleetTable() {}

  static List<String> lines(Survey survey, boolean colour) {
    if (survey.nodes() == 0) {
      return List.of(
          survey.images().isEmpty()
              ? "No node in PuppetDB reports an image."
              : "No node in PuppetDB reports that.");
    }
    Table digests = new Table("IMAGE", "DIGEST", "NODES", "CANARIES", "QUARANTINED BY");
    Table troubles = new Table("IMAGE", "STATE", "WHY", "NODES", "NAMES");
    for (Survey.Image image : survey.images()) {
      String name = Text.printable(ReportTable.name(image.image()));
      for (Survey.Spread spread : image.digests()) {
        digests.add(
            name,
            spread.digest() == null ? "none" : spread.digest().abbreviated(),
            String.valueOf(spread.nodes()),
            some(spread.canaries().stream().map(FleetTable::canary).toList()),
            some(spread.quarantinedBy()));
      }
      add(troubles, name, Colour.YELLOW.on("behind", colour), image.behind());
      add(troubles, name, Colour.YELLOW.on("held", colour), image.held());
      add(troubles, name, Colour.RED.on("degraded", colour), image.degraded());
    }
    add(troubles, "(all)", Colour.RED.on("degraded", colour), survey.degraded());
    List<String> lines = new ArrayList<>(digests.lines());
    lines.add("");
    lines.addAll(
        troubles.lines().size() > 1
            ? troubles.lines()
            : List.of("No node is behind, held or degraded."));
    return lines;
  }

  private static void add(Table table, String image, String state, List<Survey.Group> groups) {
    for (Survey.Group group : groups) {
      table.add(
          image,
          state,
          Text.printable(group.reason()),
          String.valueOf(group.certnames().size()),
          some(group.certnames()));
    }
  }

  private static String canary(Survey.Canary canary) {
    return canary.certname()
        + (canary.healthySince() == null
            ? " (unhealthy)"
            : " (since " + canary.healthySince() + ")");
  }

  private static String some(List<String> names) {
    int more = names.size() - NAMES_SHOWN;
    return Stream.concat(
            names.stream().limit(NAMES_SHOWN).map(Text::printable),
            more > 0 ? Stream.of(more + " more") : Stream.empty())
        .collect(Collectors.joining(", "));
  }
}
