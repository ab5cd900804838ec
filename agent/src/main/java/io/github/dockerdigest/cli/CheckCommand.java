package io.github.dockerdigest.cli;

import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.sync.ImageReport;
import io.github.dockerdigest.sync.Sync;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

final class CheckCommand extends ReportingCommand {
  private final Supplier<List<String>> images =
      syntax.any(
          "IMAGE",
          "Default: every image that a container, a service, Puppet or the settings name.");
  private final Supplier<Boolean> offline =
      syntax.toggle("--offline", "Ask no registry, and use its last known answer.");

  CheckCommand() {
    super(
        "Report which images are out of date, and why. Changes nothing.",
        """
        Examples:
          docker-digest check
          docker-digest check nginx:1.27 registry.example.com/app --json
          docker-digest check --detailed-exitcodes || echo 'something is due'
        """);
  }

  @Override
  List<ImageReport> reports(Wiring wiring) {
    return new Sync(wiring.host(offline.get())).check(images.get());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return Stream.concat(
            REGISTRY_SETTINGS.stream(), Stream.of(Setting.MIN_AGE, Setting.SPLAY, Setting.WINDOW))
        .toList();
  }
}
