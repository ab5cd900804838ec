package io.github.dockerdigest.cli;

import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.ImageNames;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.Reconciler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A command whose result is a list of images. */
abstract class ReportingCommand extends DetailedExitCodeCommand {

  /** Prints the reports, sends the run's notification, and returns the exit status. */
  final int show(List<ImageReport> reports, Wiring wiring, Output output) {
    output.result(
        Output.images(reports, wiring.quotas()), () -> ReportTable.lines(reports, output.colour()));
    int status = finish(reports, output);
    wiring.summary().send(reports::forEach);
    return status;
  }

  final int show(Reconciler.Plan plan, Wiring wiring, Output output) {
    Map<String, Object> fields = new HashMap<>(Output.images(plan.images(), wiring.quotas()));
    fields.put("updates", plan.updates());
    output.result(fields, () -> ReportTable.lines(plan, output.colour()));
    return finish(plan.images(), output);
  }

  /**
   * Returns the image that an image, container or service name refers to. If the Docker engine is
   * unavailable, the name is read as an image, and the command reports the engine's error later.
   */
  static Reference imageInUse(String name, Reconciler reconciler) {
    try {
      return ImageNames.of(reconciler).inUse(name);
    } catch (EngineUnavailableException noEngine) {
      return Reference.parse(name);
    }
  }

  private int finish(List<ImageReport> reports, Output output) {
    output.errorsOf(reports);
    boolean failed = reports.stream().anyMatch(report -> report.error() != null);
    boolean changed =
        reports.stream().anyMatch(report -> report.pending() || !report.changes().isEmpty());
    return status(changed, failed);
  }
}
