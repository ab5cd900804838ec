package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.Controls;
import io.github.dockerdigest.reconcile.ImageNames;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.settings.Setting;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "Let the next sync retry an image's quarantined versions.",
    footer = {"Example:", "  docker-digest unquarantine nginx:1.27"})
final class UnquarantineCommand extends ReportingCommand {
  @Parameters(paramLabel = "IMAGE|CONTAINER", description = "All of its quarantines are lifted.")
  String image = "";

  @Mixin ReasonOption reason = new ReasonOption();

  @Override
  int run(Wiring wiring, Output output) {
    Reconciler reconciler = reason.reconciler(wiring);
    Reference named =
        ImageNames.mayBeWorkload(image) ? imageInUse(image, reconciler) : Reference.parse(image);
    return show(List.of(new Controls(reconciler).unquarantine(named)), wiring, output);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of(Setting.LOCK_TIMEOUT);
  }
}
