package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.doctor.Diagnosis;
import io.github.dockerdigest.doctor.Doctor;
import io.github.dockerdigest.doctor.Step;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.Request;
import io.github.dockerdigest.registry.Quota;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.spec.Caller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "Diagnose why this host cannot reach an image, and suggest a fix.",
    footer = {
      "The steps are engine, dns, proxy, connection, tls, credentials and manifest.",
      "",
      "Examples:",
      "  docker-digest doctor",
      "  docker-digest doctor registry.example.com/app:1.4"
    })
final class DoctorCommand extends AgentCommand {
  @Parameters(
      paramLabel = "IMAGE",
      description = "Default: every image that `check` looks up in a registry.")
  List<String> images = new ArrayList<>();

  @Override
  int run(Wiring wiring, Output output) {
    Settings settings = wiring.settings();
    Diagnosis found =
        new Doctor(
                () -> wiring.engine(settings),
                wiring.environment(),
                wiring.resolver(settings),
                settings.find(Setting.PLATFORM).orElse(null))
            .examine(images, () -> watchedImages(wiring.reconciler(settings)));
    Map<String, Quota> quotas = wiring.quotas();
    Map<String, Object> fields = new HashMap<>(Output.images(found.images(), quotas));
    fields.put("engine", found.engine());
    fields.put("healthy", found.healthy());
    output.result(fields, () -> lines(found, quotas, output.colour()));
    return found.healthy() ? 0 : failureStatus();
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return REGISTRY_SETTINGS;
  }

  private static List<String> watchedImages(Reconciler reconciler) {
    return reconciler.check(Request.allImages(Caller.COMMAND)).stream()
        .filter(report -> report.status() != Status.LOCAL)
        .map(ImageReport::image)
        .toList();
  }

  private static List<String> lines(Diagnosis found, Map<String, Quota> quotas, boolean colour) {
    List<String> lines = new ArrayList<>(List.of(line(found.engine(), colour)));
    for (Diagnosis.Image image : found.images()) {
      lines.add("");
      lines.add(Text.printable(image.image()));
      image.steps().forEach(step -> lines.add(line(step, colour)));
    }
    if (found.images().isEmpty()) {
      lines.addAll(List.of("", "To check a registry, name an image: docker-digest doctor IMAGE"));
    }
    quotas.forEach((registry, quota) -> lines.addAll(List.of("", line(registry, quota))));
    return lines;
  }

  private static String line(Step step, boolean colour) {
    Colour statusColour =
        switch (step.status()) {
          case OK -> Colour.GREEN;
          case WARNING -> Colour.YELLOW;
          case FAILED -> Colour.RED;
        };
    return "%s  %-11s  %s"
        .formatted(
            statusColour.on("%-7s".formatted(step.status()), colour), step.step(), step.detail());
  }

  private static String line(String registry, Quota quota) {
    String window =
        quota.windowSeconds() == 0
            ? ""
            : " per " + Durations.format(Duration.ofSeconds(quota.windowSeconds()));
    return "%s allows %d pulls%s, and %d are left."
        .formatted(registry, quota.limit(), window, quota.remaining());
  }
}
