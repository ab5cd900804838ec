package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.state.Deployed;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.state.ImageRecord;
import io.github.dockerdigest.state.Update;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What the end of an update means for the image's record, and for the user. */
final class Outcomes {
  private Outcomes() {}

  static ImageRecord success(ImageRecord record, Update update) {
    List<String> moved = update.moves().stream().map(Workload::name).toList();
    Deployed deployed =
        record
            .deployed()
            .withLeftDown(
                record.deployed().leftDown().stream()
                    .filter(name -> !moved.contains(name))
                    .toList());
    for (Workload move : update.moves()) {
      if (move.kind() == Workload.Kind.SWARM) {
        Reference before = Reference.tryParse(move.note("before")).orElse(null);
        deployed =
            deployed.withServiceBefore(move.name(), update.withdraws().isEmpty() ? before : null);
      }
    }
    Deployed after = deployed;
    return record.quarantining(update.withdraws()).deploying(before -> after);
  }

  static ImageRecord leavingDown(ImageRecord record, List<String> workloads) {
    return record.deploying(
        deployed ->
            deployed.withLeftDown(
                Stream.concat(deployed.leftDown().stream(), workloads.stream())
                    .distinct()
                    .toList()));
  }

  /**
   * The engine's failure counts as the image's where each further try would restart workloads,
   * there and back: once others have moved, or when it comes a second time.
   *
   * @param last the image's latest event
   */
  static ErrorKind blame(Update update, String workload, ErrorKind kind, Optional<Event> last) {
    boolean othersMoved =
        update.moves().stream().skip(1).anyMatch(move -> move.name().equals(workload));
    boolean costly =
        update.phase() == Update.Phase.ADVANCING
            && (kind == ErrorKind.ENGINE || kind == ErrorKind.TIMEOUT)
            && (othersMoved || failedBefore(update, last));
    return costly ? ErrorKind.UNHEALTHY : kind;
  }

  static boolean failedBefore(Update update, Optional<Event> last) {
    return last.filter(event -> event.action().isSetback())
        .filter(event -> Objects.equals(event.to(), update.event().to()))
        .isPresent();
  }

  static String failure(Update update, Update.Setback setback, List<StepFailure> down) {
    String image = update.image().familiar();
    StringBuilder message = new StringBuilder(setback.message());
    if (update.phase() == Update.Phase.REVERTING && down.isEmpty()) {
      message.append("; rolled back");
    } else if (update.phase() == Update.Phase.REVERTING) {
      down.forEach(each -> message.append("; the rollback failed: " + each.cause().getMessage()));
    } else if (!update.safeguards().rollback()) {
      message.append(
          "; rollback is off, so it stays: `docker-digest rollback " + image + "` goes back");
    }
    if (setback.kind() == ErrorKind.UNHEALTHY && !update.deploys().isEmpty()) {
      message.append(
          "; %s is quarantined: push a fix, or run `docker-digest unquarantine %s`"
              .formatted(update.deploys().get(0).digest(), image));
    }
    return message.toString();
  }
}
