package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.state.ImageRecord;
import io.github.dockerdigest.state.LastCatalog;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.ImageRetention;
import io.github.dockerdigest.workload.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code docker_image_digest} resources of a Puppet run, taken together. */
public final class Catalog {
  /** A tag on the host. */
  public record Instance(Reference image, @Nullable Digest digest, Platform platform) {}

  private final Host host;

  public Catalog(Host host) {
    this.host = host;
  }

  /**
   * Asks about all of them at once. Failures wait for each resource's own turn, as an earlier
   * resource may yet mend them.
   */
  public Prefetch prefetch(List<Resource> resources) {
    try {
      boolean atRest = host.state().journal().unfinished().isEmpty();
      Inventory inventory = Inventory.of(host.engine());
      List<Look> looks =
          Threads.map(resources, Sync.IMAGES_AT_ONCE, resource -> look(resource, inventory))
              .stream()
              .flatMap(Optional::stream)
              .toList();
      Fact.record(host, looks.stream().flatMap(Look::report).toList(), Fact.Scope.PUPPET);
      return new Prefetch(
          looks.stream()
              .filter(look -> atRest && look.inSync())
              .collect(Collectors.toMap(Look::resource, Look::found, (first, same) -> first)));
    } catch (AgentException noEngineYet) {
      // Docker may be installed later in this run.
      return Prefetch.NONE;
    }
  }

  /** Forgets what Puppet said of any image but these. Nothing is deleted. */
  public void retainOnly(Set<Reference> images, LastCatalog.Source source) {
    State state = host.state();
    state.ifPossible(
        () -> {
          if (!state
              .lastCatalog()
              .source()
              .map(last -> source.replaces(last, !images.isEmpty()))
              .orElse(true)) {
            return;
          }
          state.images().all().stream()
              .filter(record -> record.puppet() != null && !images.contains(record.image()))
              .map(ImageRecord::image)
              .forEach(this::forget);
          if (images.isEmpty()) {
            state.lastCatalog().namedNone();
          } else {
            state.lastCatalog().namedImages(source);
          }
        });
  }

  public List<Instance> instances() {
    List<Reference> tags =
        host.engine().images().tags().stream()
            .filter(tag -> !tag.repository().host().equals(ImageRetention.HOST))
            .toList();
    return Threads.map(tags, Sync.IMAGES_AT_ONCE, this::instance).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  private void forget(Reference image) {
    host.state().images().update(image, record -> record.with(null));
    Fact.forgetIfUnused(host, image);
  }

  private Optional<Instance> instance(Reference tag) {
    Digest confirmed = host.state().images().get(tag).observed().confirmed();
    return host.images()
        .find(tag, null)
        .map(
            image ->
                new Instance(
                    tag,
                    image.digestIn(tag.repository(), confirmed).orElse(null),
                    image.content().platform()));
  }

  private Optional<Look> look(Resource resource, Inventory inventory) {
    try {
      return resource.isAbsent()
          ? Optional.empty()
          : Optional.of(new Look(resource, Assessor.assess(host, resource.goal(host), inventory)));
    } catch (AgentException failure) {
      return Optional.empty();
    }
  }

  private record Look(Resource resource, Assessment found) {
    boolean inSync() {
      return !found.hasWork() && found.error().isEmpty();
    }

    /** Nobody asked the registry about a pin, so the fact keeps what a check found. */
    Stream<ImageReport> report() {
      return found.tag().decision().reason() == Reason.PINNED
          ? Stream.empty()
          : Stream.of(ImageReport.of(found, false));
    }
  }
}
