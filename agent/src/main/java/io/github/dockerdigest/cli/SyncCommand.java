package io.github.dockerdigest.cli;

import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.Request;
import io.github.dockerdigest.settings.Setting;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description =
        "Pull images whose content has changed, and restart the selected containers and services.",
    footer = {
      "Examples:",
      "  docker-digest sync nginx:1.27 --tag web:current",
      "  docker-digest sync --container web --dry-run",
      "  docker-digest sync --restart --min-age 2h --window 'Mon-Fri 02:00-04:00'"
    })
final class SyncCommand extends ReportingCommand {
  @Mixin SyncArguments arguments = new SyncArguments();

  @Option(names = "--dry-run", description = "Show the plan, as `plan` does, and change nothing.")
  boolean dryRun;

  @Override
  int run(Wiring wiring, Output output) {
    Request request = arguments.request();
    Reconciler reconciler = arguments.reconciler(wiring);
    return dryRun
        ? show(reconciler.dryRun(request), wiring, output)
        : show(reconciler.sync(request), wiring, output);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return SyncArguments.settingsInHelp();
  }
}
