package io.github.dockerdigest.cli;

import io.github.dockerdigest.api.RequestHandler;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.settings.Setting;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(description = "Answer the Puppet module's requests on stdin and stdout.")
final class ApiCommand extends AgentCommand {

  @Override
  int run(Wiring wiring, Output output) {
    try {
      new RequestHandler(
              wiring,
              FleetCache.forOneRun(() -> wiring.sources(wiring.settings())),
              null,
              wiring::notifier)
          .serve(wiring.invocation().in(), wiring.invocation().out());
      return 0;
    } catch (IOException e) {
      throw new AgentException(
          ErrorCode.INVALID_REQUEST, "could not read the next request: " + Text.cause(e), e);
    }
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return List.of();
  }
}
