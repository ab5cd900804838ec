package io.github.dockerdigest.cli;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.Controls;
import io.github.dockerdigest.spec.Moment;
import java.time.ZonedDateTime;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description =
        "Hold all updates until a date, also those of Puppet and the resident agent. Rollbacks go"
            + " on.",
    footer = {
      "Examples:",
      "  docker-digest freeze --until 2027-01-05 --reason holidays",
      "  docker-digest freeze db --until 3d"
    })
final class FreezeCommand extends FreezingCommand {
  @Option(
      names = "--until",
      required = true,
      paramLabel = "DATE",
      description =
          "The last day, such as 2027-01-05; a time, such as '2027-01-05 08:00 Europe/Berlin'; or a"
              + " duration, such as 3d.")
  String until = "";

  @Override
  List<String> change(Controls controls, List<Reference> images, Wiring wiring) {
    return controls.freeze(
        images, Moment.parseDeadline(until, ZonedDateTime.now(wiring.invocation().clock())));
  }
}
