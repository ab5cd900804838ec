package io.github.dockerdigest.cli;

import io.github.dockerdigest.fleet.PuppetDb;
import io.github.dockerdigest.fleet.Survey;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

final class FleetCommand extends AgentCommand {
  private final Supplier<List<String>> images = syntax.any("IMAGE", "Default: all.");

  FleetCommand() {
    super(
        "Ask PuppetDB which digests run where, and which nodes are behind.",
        """
        Examples:
          docker-digest fleet
          docker-digest fleet nginx:1.27 --json
        """);
  }

  @Override
  int run(Wiring wiring, Output output) {
    List<Reference> wanted = images.get().stream().map(Reference::parse).toList();
    Survey survey;
    try (PuppetDb puppetDb = wiring.puppetDb(wiring.settings())) {
      survey = Survey.take(puppetDb, wanted);
    }
    output.result(
        Map.of("nodes", survey.nodes(), "images", survey.images(), "degraded", survey.degraded()),
        () -> FleetTable.lines(survey, output.colour()));
    return 0;
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(Setting.PUPPETDB_URL, Setting.PUPPET_CONFDIR, Setting.TIMEOUT);
  }
}
