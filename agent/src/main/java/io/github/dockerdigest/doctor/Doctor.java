package io.github.dockerdigest.doctor;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.EngineAddress;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.sync.Host;
import io.github.dockerdigest.sync.ImageReport;
import io.github.dockerdigest.sync.Sync;
import java.util.List;
import java.util.Optional;

/** Changes nothing. It goes on to the registries also where the engine does not answer. */
public final class Doctor {
  private static final int IMAGES_AT_ONCE = 16;

  private final Host host;

  public Doctor(Host host) {
    this.host = host;
  }

  /** With no names, the images that {@code check} follows in a registry. */
  public Diagnosis examine(List<String> names) {
    Step engine = Step.attempt("engine", this::describeEngine);
    List<Platform> platforms =
        Optional.ofNullable(host.options().policy().platform())
            .map(List::of)
            .orElseGet(() -> engine.failed() ? List.of() : host.engine().platformsToPull(null));
    List<String> images = names.isEmpty() && !engine.failed() ? followed() : names;
    return new Diagnosis(
        engine, Threads.map(images, IMAGES_AT_ONCE, name -> examine(name, platforms)));
  }

  private Diagnosis.Image examine(String name, List<Platform> platforms) {
    try {
      Reference image = Reference.parse(name);
      return new Diagnosis.Image(
          image.toString(), new ImageWalk(host.remote(), image, platforms).steps());
    } catch (AgentException failure) {
      return new Diagnosis.Image(
          Reference.asTyped(name), List.of(Step.failed("reference", failure)));
    }
  }

  private List<String> followed() {
    return new Sync(host)
        .check(List.of()).stream()
            .filter(report -> report.status() != Status.LOCAL)
            .map(ImageReport::image)
            .toList();
  }

  private String describeEngine() {
    EngineInfo info = host.engine().info();
    String kind =
        switch (info.store()) {
          case CLASSIC -> "Docker with the classic image store";
          case CONTAINERD -> "Docker with the containerd image store";
          case PODMAN -> "Podman";
        };
    return "%s, API %s, %s, at %s"
        .formatted(kind, info.api(), info.platform(), EngineAddress.find(host.environment()).uri());
  }
}
