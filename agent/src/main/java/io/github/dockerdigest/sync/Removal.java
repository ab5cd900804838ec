package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.state.Event;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code ensure => absent}: removes an image's names, unless a container uses it. */
final class Removal {
  private final Host host;
  private final Goal goal;
  private final Optional<LocalImage> local;

  Removal(Host host, Goal goal) {
    this.host = host;
    this.goal = goal;
    this.local = host.engine().images().find(goal.image().localName());
  }

  /** Under noop the container may be one that an earlier resource would have removed. */
  List<String> plan(boolean noop, Consumer<String> warn) {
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
    if (local.isEmpty()) {
      return List.of();
    }
    LocalImage image = local.get();
    requireUnused(image);
    host.keeper().trim(goal.image(), 0);
    goal.localTags().stream()
        .filter(image.tags()::contains)
        .forEach(host.engine().images()::remove);
    host.engine().images().remove(goal.image().localName());
    host.keeper().removeUnused(goal.image());
    Event removed =
        new Event(
            host.now(),
            goal.image(),
            Event.Action.REMOVED,
            digest(image),
            null,
            "ensure => absent",
            List.of(),
            host.door());
    host.state().ifPossible(() -> host.state().history().add(removed));
    Fact.forgetIfUnused(host, goal.image());
    return List.of("removed " + digest(image));
  }

  private void requireUnused(LocalImage image) {
    boolean lastNames = goal.image().digest() != null || goal.names().containsAll(image.tags());
    List<String> users =
        host.engine().containers().list().stream()
            .filter(
                user ->
                    user.reference().filter(goal.names()::contains).isPresent()
                        || (lastNames && user.imageId().equals(image.id())))
            .map(Container::name)
            .toList();
    if (!users.isEmpty()) {
      throw new AgentException(
          ErrorKind.ENGINE,
          "will not remove %s: it is used by %s; remove the containers first"
              .formatted(goal.image().familiar(), String.join(", ", users)));
    }
  }

  private Digest digest(LocalImage image) {
    return image.digestIn(goal.repository(), null).orElse(image.id());
  }
}
