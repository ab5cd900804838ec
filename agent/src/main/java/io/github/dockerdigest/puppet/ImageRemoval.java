package io.github.dockerdigest.puppet;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.execute.ImageRetention;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.spec.ImageSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code ensure => absent}: removes an image's names, unless a container uses it. */
record ImageRemoval(Reconciler reconciler, ImageSpec spec) {

  /**
   * Under noop, an image in use is only a warning, because in a real run an earlier resource might
   * remove the container.
   */
  List<String> plan(boolean noop, Consumer<String> warn) {
    Optional<LocalImage> local = find();
    try {
      local.ifPresent(this::requireUnused);
    } catch (AgentException inUse) {
      if (!noop) {
        throw inUse;
      }
      warn.accept(inUse.getMessage());
    }
    return local.stream().map(image -> "would remove " + digest(image)).toList();
  }

  List<String> apply() {
    return reconciler
        .updater()
        .runner()
        .locked(spec.image(), () -> find().stream().map(this::remove).toList());
  }

  private String remove(LocalImage image) {
    requireUnused(image);
    ImageRetention retention = reconciler.updater().runner().images().retention();
    retention.trim(spec.image(), 0);
    spec.localTags().stream().filter(image.tags()::contains).forEach(engine().images()::remove);
    engine().images().remove(spec.image().localName());
    retention.removeAll(spec.image());
    reconciler
        .recorder()
        .addHistory(
            spec.image(),
            Event.Action.REMOVED,
            digest(image),
            null,
            "ensure => absent",
            spec.caller());
    reconciler.recorder().forgetIfUnused(spec.image());
    return "removed " + digest(image);
  }

  private void requireUnused(LocalImage image) {
    boolean removesLastName =
        spec.image().digest() != null || spec.names().containsAll(image.tags());
    List<String> users =
        engine().containers().list().stream()
            .filter(
                user ->
                    user.reference().filter(spec.names()::contains).isPresent()
                        || (removesLastName && user.imageId().equals(image.id())))
            .map(Container::name)
            .toList();
    if (!users.isEmpty()) {
      throw new AgentException(
          ErrorCode.IMAGE_IN_USE,
          "will not remove %s: it is used by %s; remove the containers first"
              .formatted(spec.image().familiar(), String.join(", ", users)));
    }
  }

  private Optional<LocalImage> find() {
    return engine().images().find(spec.image().localName());
  }

  private Digest digest(LocalImage image) {
    return image.digestIn(spec.repository(), null).orElse(image.id());
  }

  private Engine engine() {
    return reconciler.observer().engine();
  }
}
