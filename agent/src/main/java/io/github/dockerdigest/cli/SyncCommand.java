package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.sync.ImageReport;
import io.github.dockerdigest.sync.Sync;
import io.github.dockerdigest.workload.Selection;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Pull real changes, and restart what runs them where asked to.",
    footer = {
      "",
      "Examples:",
      "  docker-digest sync nginx:1.27 --tag web:current",
      "  docker-digest sync --container web --dry-run",
      "  docker-digest sync --restart --min-age 2h --window 'Mon-Fri 02:00-04:00'"
    })
final class SyncCommand extends ReportingCommand {
  @Parameters(
      paramLabel = "IMAGE",
      description = "Default: those of the named workloads, or else all that `check` covers.")
  List<String> images = new ArrayList<>();

  @Option(
      names = "--container",
      paramLabel = "NAME",
      description = "Bring this container up to date. Repeatable.")
  List<String> containers = new ArrayList<>();

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description = "Bring this swarm service up to date. Repeatable.")
  List<String> services = new ArrayList<>();

  @Option(names = "--restart", description = "Bring all that was made from the images up to date.")
  boolean restart;

  @Option(
      names = "--tag",
      paramLabel = "REF",
      description = "Keep this local name on the image's content. Repeatable.")
  List<String> tags = new ArrayList<>();

  @Option(names = "--dry-run", description = "Say what would be done, and change nothing.")
  boolean dryRun;

  @Option(names = "--offline", description = "Ask no registry and pull nothing.")
  boolean offline;

  @Override
  List<ImageReport> reports(Wiring wiring) {
    if (!tags.isEmpty() && images.size() != 1) {
      throw new Failure(ErrorKind.CONFIG, "--tag can follow only one image; name exactly one");
    }
    Selection named = new Selection(containers, services);
    Sync.Request request =
        new Sync.Request(
            images,
            tags.stream().map(Reference::parse).toList(),
            restart ? named.and(Selection.EVERYTHING) : named);
    Sync sync = new Sync(wiring.host(offline));
    return dryRun ? sync.dryRun(request) : sync.sync(request);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return Setting.ALL.stream()
        .filter(setting -> !setting.equals(Setting.IMAGES) && !setting.equals(Setting.COPIES))
        .filter(setting -> !Setting.RESIDENT_AND_FLEET.contains(setting))
        .toList();
  }
}
