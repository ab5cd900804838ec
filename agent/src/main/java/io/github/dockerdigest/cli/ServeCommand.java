package io.github.dockerdigest.cli;

import io.github.dockerdigest.daemon.Daemon;
import io.github.dockerdigest.settings.Setting;
import java.util.List;

final class ServeCommand extends AgentCommand {
  ServeCommand() {
    super(
        "Stay resident: follow tags between runs, and answer Puppet without a JVM start.",
        """
        Examples:
          docker-digest serve
          docker-digest serve --action restart --tag-resolution-interval 1m --listen 127.0.0.1:9464
        """);
  }

  @Override
  int run(Wiring wiring, Output output) {
    return new Daemon(wiring, wiring.invocation().clock(), wiring.invocation().err()).serve();
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return Setting.ALL;
  }
}
