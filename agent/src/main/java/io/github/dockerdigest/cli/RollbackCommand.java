package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.Controls;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.spec.PolicyKey;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "Restore an image's previous version, and quarantine the current one.",
    footer = {"Example:", "  docker-digest rollback nginx:1.27"})
final class RollbackCommand extends ReportingCommand {
  @Parameters(
      paramLabel = "IMAGE",
      description = "Its containers and services are rolled back too.")
  String image = "";

  @Override
  int run(Wiring wiring, Output output) {
    return show(
        new Controls(wiring.reconciler(false)).rollback(Reference.parse(image)), wiring, output);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(
        Setting.of(PolicyKey.HEALTH_TIMEOUT),
        Setting.of(PolicyKey.SETTLE),
        Setting.LOCK_TIMEOUT,
        Setting.of(PolicyKey.UNIT_PREFIX));
  }
}
