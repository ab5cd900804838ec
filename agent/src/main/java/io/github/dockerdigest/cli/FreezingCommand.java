package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.Controls;
import io.github.dockerdigest.reconcile.ImageNames;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/**
 * Base of {@code freeze} and {@code unfreeze}. A freeze stops the updates of some or all images
 * until a date. Without arguments, these commands need no Docker engine.
 */
abstract class FreezingCommand extends AgentCommand {
  @Parameters(paramLabel = "IMAGE|CONTAINER", description = "Default: all images.")
  List<String> names = new ArrayList<>();

  @Mixin ReasonOption reason = new ReasonOption();

  /** Sets or ends the freezes, and returns a description of each change. */
  abstract List<String> change(Controls controls, List<Reference> images, Wiring wiring);

  @Override
  final int run(Wiring wiring, Output output) {
    Reconciler reconciler = reason.reconciler(wiring);
    List<Reference> images =
        names.isEmpty()
            ? List.of()
            : names.stream().map(ImageNames.of(reconciler)::requireKnown).distinct().toList();
    List<String> changes = change(new Controls(reconciler), images, wiring);
    output.result(
        Map.of(
            "changes",
            changes,
            "freezes",
            reconciler.recovery().state().controls().get().freezes()),
        () ->
            changes.isEmpty()
                ? List.of(
                    "No command has set such a freeze. If it comes from the key `freeze`, remove"
                        + " that key.")
                : changes);
    wiring.summary().send(reports -> {});
    return 0;
  }

  @Override
  final List<Setting<?>> settingsInHelp() {
    return List.of();
  }
}
