package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.Controls;
import io.github.dockerdigest.settings.Setting;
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
  int run(Wiring wiring, Output output) {
    return show(
        List.of(new Controls(wiring.reconciler(false)).unquarantine(Reference.parse(image))),
        wiring,
        output);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(Setting.LOCK_TIMEOUT);
  }
}
