package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.fleet.FleetReport;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Formats a {@link FleetReport}, the digests that the nodes in PuppetDB run, as text. Names come
 * from the nodes, so they are sanitised before printing.
 */
final class FleetTable {
  private static final int NAMES_SHOWN = 3;

  private FleetTable() {}

  static List<String> lines(FleetReport report, boolean colour) {
    if (report.nodes() == 0) {
      return List.of(
          report.images().isEmpty()
              ? "No node in PuppetDB reports an image."
              : "No node in PuppetDB reports these images.");
    }
    Table digests = new Table("IMAGE", "DIGEST", "NODES", "CANARIES", "QUARANTINED BY");
    Table problems = new Table("IMAGE", "STATE", "WHY", "NODES", "NAMES");
    Table newer = new Table("IMAGE", "NEWER TAG");
    for (FleetReport.Image image : report.images()) {
      String name = Text.printable(ReportTable.name(image.image()));
      for (FleetReport.DigestUsage usage : image.digests()) {
        digests.add(
            name,
            usage.digest() == null ? "none" : usage.digest().abbreviated(),
            String.valueOf(usage.nodes()),
            firstFew(usage.canaries().stream().map(FleetTable::canary).toList()),
            firstFew(usage.quarantinedBy()));
      }
      if (image.newerTag() != null) {
        newer.add(name, Text.printable(image.newerTag()));
      }
      add(problems, name, Colour.YELLOW.on("behind", colour), image.behind());
      add(problems, name, Colour.YELLOW.on("held", colour), image.held());
      add(problems, name, Colour.RED.on("degraded", colour), image.degraded());
    }
    add(problems, "(all)", Colour.RED.on("degraded", colour), report.degraded());
    List<String> lines = new ArrayList<>(digests.lines());
    lines.add("");
    if (newer.lines().size() > 1) {
      lines.addAll(newer.lines());
      lines.add("");
    }
    lines.addAll(
        problems.lines().size() > 1
            ? problems.lines()
            : List.of("No node is behind, held or degraded."));
    return lines;
  }

  private static void add(Table table, String image, String state, List<FleetReport.Group> groups) {
    for (FleetReport.Group group : groups) {
      table.add(
          image,
          state,
          Text.printable(group.reason()),
          String.valueOf(group.certnames().size()),
          firstFew(group.certnames()));
    }
  }

  private static String canary(FleetReport.Canary canary) {
    return canary.certname()
        + (canary.healthySince() == null
            ? " (unhealthy)"
            : " (since " + canary.healthySince() + ")");
  }

  private static String firstFew(List<String> names) {
    int more = names.size() - NAMES_SHOWN;
    return Stream.concat(
            names.stream().limit(NAMES_SHOWN).map(Text::printable),
            more > 0 ? Stream.of(more + " more") : Stream.empty())
        .collect(Collectors.joining(", "));
  }
}
