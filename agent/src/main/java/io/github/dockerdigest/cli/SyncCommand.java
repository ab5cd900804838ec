package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.sync.ImageReport;
import io.github.dockerdigest.sync.Sync;
import io.github.dockerdigest.workload.Selection;
import java.util.List;
import java.util.function.Supplier;

final class SyncCommand extends ReportingCommand {
  private final Supplier<List<String>> images =
      syntax.any(
          "IMAGE", "Default: those of the named workloads, or else all that `check` covers.");
  private final Supplier<List<String>> containers =
      syntax.repeatable("--container", "NAME", "Bring this container up to date. Repeatable.");
  private final Supplier<List<String>> services =
      syntax.repeatable("--service", "NAME", "Bring this swarm service up to date. Repeatable.");
  private final Supplier<Boolean> restart =
      syntax.toggle("--restart", "Bring all that was made from the images up to date.");
  private final Supplier<List<String>> tags =
      syntax.repeatable("--tag", "REF", "Keep this local name on the image's content. Repeatable.");
  private final Supplier<Boolean> dryRun =
      syntax.toggle("--dry-run", "Say what would be done, and change nothing.");
  private final Supplier<Boolean> offline =
      syntax.toggle("--offline", "Ask no registry and pull nothing.");

  SyncCommand() {
    super(
        "Pull real changes, and restart what runs them where asked to.",
        """
        Examples:
          docker-digest sync nginx:1.27 --tag web:current
          docker-digest sync --container web --dry-run
          docker-digest sync --restart --min-age 2h --window 'Mon-Fri 02:00-04:00'
        """);
  }

  @Override
  List<ImageReport> reports(Wiring wiring) {
    if (!tags.get().isEmpty() && images.get().size() != 1) {
      throw new AgentException(
          ErrorKind.CONFIG, "--tag can follow only one image; name exactly one");
    }
    Selection named = new Selection(containers.get(), services.get());
    Sync.Request request =
        new Sync.Request(
            images.get(),
            tags.get().stream().map(Reference::parse).toList(),
            restart.get() ? named.and(Selection.EVERYTHING) : named);
    Sync sync = new Sync(wiring.host(offline.get()));
    return dryRun.get() ? sync.dryRun(request) : sync.sync(request);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return Setting.ALL.stream()
        .filter(setting -> !setting.equals(Setting.IMAGES) && !setting.equals(Setting.COPIES))
        .filter(setting -> !Setting.RESIDENT_AND_FLEET.contains(setting))
        .toList();
  }
}
