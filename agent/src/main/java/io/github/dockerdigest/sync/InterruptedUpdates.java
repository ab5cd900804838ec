package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.state.Update;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The updates whose process died before they had ended. */
public final class InterruptedUpdates {
  private InterruptedUpdates() {}

  /** Each with the error that reports it. */
  public static Map<Reference, AgentException> find(Host host) {
    return host.state().interruptedUpdates().stream()
        .collect(Collectors.toMap(Update::image, InterruptedUpdates::error));
  }

  /** Finishes or undoes the image's update, whatever the settings allow. Throws if it failed. */
  public static void resume(Host host, Reference image) {
    host.locked(() -> Repairs.repair(host, Goal.of(host, image)));
  }

  /** Marks the reports of images whose update is interrupted or in progress. */
  static List<ImageReport> mark(Host host, List<ImageReport> reports) {
    Map<Reference, AgentException> interrupted = find(host);
    List<Reference> unfinished =
        host.state().journal().unfinished().stream().map(Update::image).toList();
    return reports.stream()
        .map(
            report ->
                report
                    .reference()
                    .filter(unfinished::contains)
                    .map(
                        image ->
                            report.unfinished("an update has not ended", interrupted.get(image)))
                    .orElse(report))
        .toList();
  }

  private static AgentException error(Update update) {
    List<String> workloads = update.event().workloads();
    String image = update.image().familiar();
    return new AgentException(
        ErrorKind.ENGINE,
        "the update of %s was interrupted%s; `docker-digest sync %s` finishes or undoes it"
            .formatted(
                image,
                workloads.isEmpty() ? "" : ", and " + String.join(", ", workloads) + " may be down",
                image));
  }
}
