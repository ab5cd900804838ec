package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.sync.ImageReport;
import io.github.dockerdigest.sync.Unquarantine;
import java.util.List;
import java.util.function.Supplier;

final class UnquarantineCommand extends ReportingCommand {
  private final Supplier<String> image = syntax.one("IMAGE", "All of its quarantines are lifted.");

  UnquarantineCommand() {
    super(
        "Let the next sync try an image's quarantined content again.",
        """
        Example:
          docker-digest unquarantine nginx:1.27
        """);
  }

  @Override
  List<ImageReport> reports(Wiring wiring) {
    return List.of(new Unquarantine(wiring.host(), Reference.parse(image.get())).lift());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(Setting.LOCK_TIMEOUT);
  }
}
