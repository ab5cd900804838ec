package io.github.dockerdigest.cli;

import io.github.dockerdigest.daemon.Daemon;
import io.github.dockerdigest.daemon.UpdaterProcess;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.workload.UpdaterContainer;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description =
        "Run as a daemon: watch tags, and answer Puppet without starting a JVM for each run.",
    footer = {
      "Examples:",
      "  docker-digest serve",
      "  docker-digest serve --action restart --tag-resolution-interval 1m --listen 127.0.0.1:9464"
    })
final class ServeCommand extends AgentCommand {

  @Option(names = UpdaterContainer.OPTION, hidden = true)
  boolean selfUpdate;

  @Override
  int run(Wiring wiring, Output output) {
    if (selfUpdate) {
      return new UpdaterProcess(wiring).run();
    }
    return new Daemon(wiring, wiring.invocation().clock(), wiring.invocation().err()).serve();
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return Setting.ALL;
  }
}
