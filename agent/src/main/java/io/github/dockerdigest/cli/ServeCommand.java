package io.github.dockerdigest.cli;

import io.github.dockerdigest.daemon.Daemon;
import io.github.dockerdigest.settings.Setting;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description =
        "Run as a daemon: watch tags, and answer Puppet without starting a JVM for each run.",
    footer = {
      "Examples:",
      "  docker-digest serve",
      "  docker-digest serve --action restart --tag-resolution-interval 1m --listen 127.0.0.1:9464"
    })
final class ServeCommand extends AgentCommand {

  @Override
  int run(Wiring wiring, Output output) {
    return new Daemon(wiring, wiring.invocation().clock(), wiring.invocation().err()).serve();
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return Setting.ALL;
  }
}
