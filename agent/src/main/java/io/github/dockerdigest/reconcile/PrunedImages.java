package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.spec.Group;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.HostImages;
import java.time.Instant;
import java.util.Optional;

/** Pulls the previous image again, if a rollback needs it and a prune has removed it. */
record PrunedImages(Updater updater, State state) {
  boolean includesPreviousOf(ImageRecord record) {
    return previousOf(record).filter(id -> images().find(id, null).isEmpty()).isPresent();
  }

  void pull(Reference image, Digest digest) {
    Platform platform =
        images()
            .find(image, null)
            .map(local -> local.content().platform())
            .orElseGet(() -> updater.observer().engine().info().platform());
    try {
      updater.runner().images().pull(image.repository().at(digest), platform);
    } catch (AgentException error) {
      throw error.within("this host no longer has the previous content of " + image.familiar());
    }
  }

  /** Pulls what an automatic rollback restores. True if the image's own was missing. */
  boolean pullForProbationOf(ImageRecord record) {
    Optional<JournalEntry.Source> missing =
        record.deployed().last().fallbacks().stream()
            .findFirst()
            .filter(source -> images().find(source.id(), null).isEmpty());
    missing.ifPresent(updater.runner().images()::tryPullIfMissing);
    pullForGroupOf(record.image());
    return missing.isPresent();
  }

  /**
   * Pulls for the other images of the {@link Group} that are rolled back with this one. An error
   * for one image does not stop the others.
   */
  void pullForGroupOf(Reference image) {
    Instant update = state.images().get(image).relations().groupUpdate();
    if (update == null) {
      return;
    }
    state.images().all().stream()
        .filter(
            other -> !other.image().equals(image) && update.equals(other.relations().groupUpdate()))
        .filter(other -> updater.observer().settings().groupOf(other.declared()).isPresent())
        .forEach(this::tryPullPrevious);
  }

  private void tryPullPrevious(ImageRecord record) {
    previousOf(record)
        .ifPresent(
            id -> updater.runner().images().tryPullIfMissing(id, record.image().repository()));
  }

  private static Optional<Digest> previousOf(ImageRecord record) {
    return record.deployed().keptIds().findFirst();
  }

  private HostImages images() {
    return updater.observer().images();
  }
}
