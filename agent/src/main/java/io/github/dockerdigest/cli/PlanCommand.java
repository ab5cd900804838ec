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
  @Mixin SyncArguments arguments = new SyncArguments();

  @Override
  int run(Wiring wiring, Output output) {
    Request request = arguments.request();
    return show(arguments.reconciler(wiring).dryRun(request), wiring, output);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return SyncArguments.settingsInHelp();
  }
}
