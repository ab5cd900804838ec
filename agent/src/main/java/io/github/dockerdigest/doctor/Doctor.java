package io.github.dockerdigest.doctor;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineAddress;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.resolve.Resolver;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@code doctor} command, which finds out why this host cannot pull an image. It changes
 * nothing, and checks the registries even if the engine does not respond.
 */
public final class Doctor {
  private static final int CONCURRENT_IMAGES = 16;

  private final Supplier<Engine> engine;
  private final Environment environment;
  private final Resolver resolver;
  private final @Nullable Platform platform;

  /** Without a {@code platform}, images are checked for the platforms that the engine can run. */
  public Doctor(
      Supplier<Engine> engine,
      Environment environment,
      Resolver resolver,
      @Nullable Platform platform) {
    this.engine = engine;
    this.environment = environment;
    this.resolver = resolver;
    this.platform = platform;
  }

  /**
   * Checks the named images. Without names, checks {@code defaultImages} if the engine responds.
   */
  public Diagnosis examine(List<String> names, Supplier<List<String>> defaultImages) {
    Step engineStep = Step.attempt("engine", this::describeEngine);
    List<Platform> platforms =
        Optional.ofNullable(platform)
            .map(List::of)
            .orElseGet(() -> engineStep.failed() ? List.of() : engine.get().platformsToPull(null));
    List<String> images = names.isEmpty() && !engineStep.failed() ? defaultImages.get() : names;
    return new Diagnosis(
        engineStep, Threads.map(images, CONCURRENT_IMAGES, name -> examine(name, platforms)));
  }

  private Diagnosis.Image examine(String name, List<Platform> platforms) {
    try {
      Reference image = Reference.parse(name);
      return new Diagnosis.Image(
          image.toString(), new ImageCheck(resolver, image, platforms).steps());
    } catch (AgentException failure) {
      return new Diagnosis.Image(
          Reference.asTyped(name), List.of(Step.failed("reference", failure)));
    }
  }

  private String describeEngine() {
    EngineInfo info = engine.get().info();
    String kind =
        switch (info.store()) {
          case CLASSIC -> "Docker with the classic image store";
          case CONTAINERD -> "Docker with the containerd image store";
          case PODMAN -> "Podman";
        };
    return "%s, API %s, %s, at %s"
        .formatted(kind, info.api(), info.platform(), EngineAddress.find(environment).uri());
  }
}
