package io.github.dockerdigest.cli;

import io.github.dockerdigest.reconcile.Controls;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.settings.Setting;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "Let the next run deploy one digest of an image that has approval: manual.",
    footer = {
      "Examples:",
      "  docker-digest approve postgres:16",
      "  docker-digest approve db sha256:7d2e85c0a6b1 --reason 'CHG-1234'"
    })
final class ApproveCommand extends ReportingCommand {
  @Parameters(
      index = "0",
      paramLabel = "IMAGE|CONTAINER",
      description = "The image, or one of its containers.")
  String image = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "DIGEST",
      description = "Default: the new digest that the last check found.")
  @Nullable String digest;

  @Mixin ReasonOption reason = new ReasonOption();

  @Override
  int run(Wiring wiring, Output output) {
    Reconciler reconciler = reason.reconciler(wiring);
    return show(
        List.of(new Controls(reconciler).approve(imageInUse(image, reconciler), digest)),
        wiring,
        output);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return REGISTRY_SETTINGS;
  }
}
