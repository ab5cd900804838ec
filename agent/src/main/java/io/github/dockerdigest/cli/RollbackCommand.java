package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.sync.ImageReport;
import io.github.dockerdigest.sync.Rollback;
import java.util.List;
import java.util.function.Supplier;

final class RollbackCommand extends ReportingCommand {
  private final Supplier<String> image =
      syntax.one("IMAGE", "Its containers and services go back with it.");

  RollbackCommand() {
    super(
        "Go back to an image's previous content, and quarantine the present one.",
        """
        Example:
          docker-digest rollback nginx:1.27
        """);
  }

  @Override
  List<ImageReport> reports(Wiring wiring) {
    return List.of(new Rollback(wiring.host(), Reference.parse(image.get())).goBack());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(
        Setting.HEALTH_TIMEOUT, Setting.SETTLE, Setting.LOCK_TIMEOUT, Setting.UNIT_PREFIX);
  }
}
