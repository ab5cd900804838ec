package io.github.dockerdigest.cli;

import io.github.dockerdigest.fleet.FleetReport;
import io.github.dockerdigest.fleet.PuppetDb;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Query PuppetDB for the digests that the nodes run, and list the nodes that are behind.",
    footer = {"Examples:", "  docker-digest fleet", "  docker-digest fleet nginx:1.27 --json"})
final class FleetCommand extends AgentCommand {
  @Parameters(paramLabel = "IMAGE", description = "Default: all.")
  List<String> images = new ArrayList<>();

  @Override
  int run(Wiring wiring, Output output) {
    List<Reference> wanted = images.stream().map(Reference::parse).toList();
    FleetReport report;
    try (PuppetDb puppetDb = wiring.puppetDb(wiring.settings())) {
      report = FleetReport.query(puppetDb, wanted);
    }
    output.result(
        Map.of("nodes", report.nodes(), "images", report.images(), "degraded", report.degraded()),
        () -> FleetTable.lines(report, output.colour()));
    return 0;
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(Setting.PUPPETDB_URL, Setting.PUPPET_CONFDIR, Setting.TIMEOUT);
  }
}
