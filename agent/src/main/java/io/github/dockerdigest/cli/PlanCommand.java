package io.github.dockerdigest.cli;

import io.github.dockerdigest.reconcile.Request;
import io.github.dockerdigest.settings.Setting;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = "Show the steps that `sync` would take, in order, and why. Changes nothing.",
    footer = {
      "Examples:",
      "  docker-digest plan --restart",
      "  docker-digest plan --container web --json"
    })
final class PlanCommand extends ReportingCommand {
  @Mixin Selectors selectors = new Selectors();

  @Override
  int run(Wiring wiring, Output output) {
    Request request = selectors.request();
    return show(selectors.reconciler(wiring).dryRun(request), wiring, output);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return Selectors.settingsInHelp();
  }
}
