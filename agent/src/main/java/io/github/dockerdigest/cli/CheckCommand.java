package io.github.dockerdigest.cli;

import io.github.dockerdigest.reconcile.Request;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.spec.PolicyKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Report which images are out of date, and why. Changes nothing.",
    footer = {
      "Examples:",
      "  docker-digest check",
      "  docker-digest check nginx:1.27 registry.example.com/app --json",
      "  docker-digest check --detailed-exitcodes || echo 'something is due'"
    })
final class CheckCommand extends ReportingCommand {
  @Parameters(
      paramLabel = "IMAGE",
      description =
          "Default: every image that a container, a service, Puppet or the settings name.")
  List<String> images = new ArrayList<>();

  @Option(names = "--offline", description = "Contact no registry, and use the cached digests.")
  boolean offline;

  @Override
  int run(Wiring wiring, Output output) {
    return show(wiring.reconciler(offline).check(Request.forStatus(images)), wiring, output);
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return Stream.concat(
            TRACKING_SETTINGS.stream(),
            Stream.of(
                Setting.of(PolicyKey.MIN_AGE),
                Setting.of(PolicyKey.SPLAY),
                Setting.of(PolicyKey.WINDOW)))
        .toList();
  }
}
