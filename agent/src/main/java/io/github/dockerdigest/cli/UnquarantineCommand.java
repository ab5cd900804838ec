package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.sync.ImageReport;
import io.github.dockerdigest.sync.Unquarantine;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "Let the next sync retry an image's quarantined versions.",
    footer = {"Example:", "  docker-digest unquarantine nginx:1.27"})
final class UnquarantineCommand extends ReportingCommand {
  @Parameters(paramLabel = "IMAGE", description = "All of its quarantines are lifted.")
  String image = "";

  @Override
  List<ImageReport> reports(Wiring wiring) {
    return List.of(new Unquarantine(wiring.host(), Reference.parse(image)).lift());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(Setting.LOCK_TIMEOUT);
  }
}
