package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.Controls;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = "End a freeze that the `freeze` command has set.",
    footer = {"Examples:", "  docker-digest unfreeze", "  docker-digest unfreeze db"})
final class UnfreezeCommand extends FreezingCommand {
  @Override
  List<String> change(Controls controls, List<Reference> images, Wiring wiring) {
    return controls.unfreeze(images);
  }
}
