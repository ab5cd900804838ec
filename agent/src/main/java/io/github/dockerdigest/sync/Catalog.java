package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.state.ImageRecord;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Keeper;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
  public void prefetch(List<Resource> resources) {
    try {
      Inventory inventory = Inventory.of(host.engine());
      List<ImageReport> reports =
          Threads.map(resources, Sync.IMAGES_AT_ONCE, resource -> look(resource, inventory))
              .stream()
              .flatMap(Optional::stream)
              .toList();
      Fact.record(host, reports, Fact.Scope.PUPPET);
    } catch (Failure noEngineYet) {
      // Docker may be installed later in this run.
    }
  }

  /** Forgets what Puppet said of any image but these. Nothing is deleted. */
  public void retainOnly(Set<Reference> images, String runMode) {
    State state = host.state();
    state.ifPossible(
        () -> {
          state.images().all().stream()
              .filter(record -> record.puppet() != null && !images.contains(record.image()))
              .map(ImageRecord::image)
              .forEach(this::forget);
          if (images.isEmpty()) {
            state.lastCatalog().namedNone();
          } else {
            state.lastCatalog().namedImages(runMode);
          }
        });
  }

  public List<Instance> instances() {
    List<Reference> tags =
        host.engine().images().tags().stream()
            .filter(tag -> !tag.repository().host().equals(Keeper.HOST))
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

  private Optional<ImageReport> look(Resource resource, Inventory inventory) {
    try {
      return resource.isAbsent()
          ? Optional.empty()
          : Optional.of(Assessor.assess(host, resource.goal(host), inventory))
              // Nobody asked the registry about these, so the fact keeps what a check found.
              .filter(found -> found.tag().decision().reason() != Reason.PINNED)
              .map(found -> ImageReport.of(found, false));
    } catch (Failure failure) {
      return Optional.empty();
    }
  }
}
