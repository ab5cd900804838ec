package io.github.dockerdigest.cli;

import io.github.dockerdigest.reconcile.ManualRollback;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.spec.PolicyKey;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Restore an image's previous version, and quarantine the current one.",
    footer = {
      "Examples:",
      "  docker-digest rollback web --reason 'checkout fails'",
      "  docker-digest rollback nginx:1.27 --to sha256:0f3c1a9be2d4 --dry-run"
    })
final class RollbackCommand extends ReportingCommand {
  @Parameters(
      paramLabel = "IMAGE|CONTAINER",
      description = "All containers and services of the image are rolled back.")
  String image = "";

  @Option(names = "--to", paramLabel = "DIGEST", description = "An earlier digest from `history`.")
  @Nullable String to;

  @Option(names = "--dry-run", description = "Show the steps, and change nothing.")
  boolean dryRun;

  @Mixin ReasonOption reason = new ReasonOption();

  @Override
  int run(Wiring wiring, Output output) {
    Reconciler reconciler = reason.reconciler(wiring);
    ManualRollback rollback = new ManualRollback(reconciler, imageInUse(image, reconciler), to);
    return dryRun ? show(rollback.preview(), wiring, output) : show(rollback.run(), wiring, output);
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
