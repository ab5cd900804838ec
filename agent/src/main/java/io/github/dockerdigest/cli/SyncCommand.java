package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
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
    description =
        "Pull images whose content has changed, and restart the selected containers and services.",
    footer = {
      "Examples:",
      "  docker-digest sync nginx:1.27 --tag web:current",
      "  docker-digest sync --container web --dry-run",
      "  docker-digest sync --restart --min-age 2h --window 'Mon-Fri 02:00-04:00'"
    })
final class SyncCommand extends ReportingCommand {
  @Parameters(
      paramLabel = "IMAGE",
      description = "Default: the images of the named workloads, or else all that `check` covers.")
  List<String> images = new ArrayList<>();

  @Option(
      names = "--container",
      paramLabel = "NAME",
      description = "Update this container. Repeatable.")
  List<String> containers = new ArrayList<>();

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description = "Update this swarm service. Repeatable.")
  List<String> services = new ArrayList<>();

  @Option(
      names = "--restart",
      description = "Update every container and service that uses the images.")
  boolean restart;

  @Option(
      names = "--tag",
      paramLabel = "REF",
      description = "Keep this local tag pointing at the image. Repeatable.")
  List<String> tags = new ArrayList<>();

  @Option(names = "--dry-run", description = "Show what would be done, and change nothing.")
  boolean dryRun;

  @Option(names = "--offline", description = "Contact no registry and pull nothing.")
  boolean offline;

  @Override
  List<ImageReport> reports(Wiring wiring) {
    if (!tags.isEmpty() && images.size() != 1) {
      throw new AgentException(
          ErrorKind.CONFIG, "--tag can follow only one image; name exactly one");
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
