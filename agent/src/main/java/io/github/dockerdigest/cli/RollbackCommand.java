package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.sync.ImageReport;
import io.github.dockerdigest.sync.Rollback;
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
  List<ImageReport> reports(Wiring wiring) {
    return List.of(new Rollback(wiring.host(), Reference.parse(image)).goBack());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(
        Setting.HEALTH_TIMEOUT, Setting.SETTLE, Setting.LOCK_TIMEOUT, Setting.UNIT_PREFIX);
  }
}
