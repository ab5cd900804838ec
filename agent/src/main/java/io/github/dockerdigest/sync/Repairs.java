package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.state.Update;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Unhealthy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Finishes or undoes the updates that dead runs left in the journal. Needs the host lock. */
final class Repairs {
  static final String DONE = "finished an interrupted update";

  private final Host host;
  private final Map<Reference, Optional<AgentException>> outcomes = new LinkedHashMap<>();

  private Repairs(Host host) {
    this.host = host;
  }

  static Repairs of(Host host, Predicate<Reference> wanted) {
    Repairs repairs = new Repairs(host);
    for (Update update : host.state().journal().unfinished()) {
      if (wanted.test(update.image())) {
        try {
          repair(host, Goal.of(host, update.image()));
          repairs.outcomes.put(update.image(), Optional.empty());
        } catch (AgentException failure) {
          repairs.outcomes.put(update.image(), Optional.of(failure));
        }
      }
    }
    return repairs;
  }

  /** Cheap, and needs no lock. It is also true while a live run is updating such an image. */
  static boolean areDue(Host host, Predicate<Reference> wanted) {
    return host.state().journal().unfinished().stream().map(Update::image).anyMatch(wanted);
  }

  /** Only the journal knows whether such a container ran, so the user has to decide. */
  static void warnOfStrays(Host host, Inventory inventory) {
    if (inventory.spares().isEmpty() || areDue(host, image -> true)) {
      return;
    }
    inventory.spares().stream()
        .filter(name -> host.engine().containers().named(name).isPresent())
        .forEach(
            name ->
                LoggerFactory.getLogger(Repairs.class)
                    .warn(
                        "container {} is left from an earlier update; see that the"
                            + " container of the name before the suffix runs, then remove this one",
                        name));
  }

  /** False where the image had no unfinished update. */
  static boolean repair(Host host, Goal goal) {
    Optional<Update> unfinished = host.state().journal().of(goal.image());
    try {
      unfinished.ifPresent(update -> host.carryOut(goal, update));
      return unfinished.isPresent();
    } catch (Unhealthy unhealthy) {
      throw unhealthy;
    } catch (AgentException failure) {
      throw failure.within("resuming the interrupted update of " + goal.image().familiar());
    }
  }

  boolean failed(Reference image) {
    return outcomes.getOrDefault(image, Optional.empty()).isPresent();
  }

  List<String> messages() {
    return outcomes.entrySet().stream()
        .map(
            each ->
                each.getKey().familiar()
                    + ": "
                    + each.getValue().map(AgentException::getMessage).orElse(DONE))
        .toList();
  }

  /** An image that was repaired is reported, whether or not the command named it. */
  List<ImageReport> addedTo(List<ImageReport> reports) {
    List<String> unnamed =
        outcomes.keySet().stream()
            .map(Reference::toString)
            .filter(image -> reports.stream().noneMatch(report -> report.image().equals(image)))
            .toList();
    List<ImageReport> others = unnamed.isEmpty() ? List.of() : checkWithoutRegistry(unnamed);
    return Stream.concat(reports.stream(), others.stream()).map(this::addedTo).toList();
  }

  private ImageReport addedTo(ImageReport report) {
    return report
        .reference()
        .map(outcomes::get)
        .map(
            failure ->
                report.after(failure.isEmpty() ? List.of(DONE) : List.of(), failure.orElse(null)))
        .orElse(report);
  }

  /** The command did not ask about these, so their registries must not fail it. */
  private List<ImageReport> checkWithoutRegistry(List<String> images) {
    List<ImageReport> reports =
        new Sync(host.with(host.remote().fromCacheOnly()))
            .check(images).stream().map(ImageReport::withoutError).toList();
    Fact.record(host, reports, Fact.Scope.COMMAND);
    return reports;
  }
}
