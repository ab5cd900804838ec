package io.github.dockerdigest.observe;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Candidate;
import io.github.dockerdigest.plan.Candidates;
import io.github.dockerdigest.plan.Holds;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.TagState;
import io.github.dockerdigest.plan.Upstream;
import io.github.dockerdigest.resolve.Follower;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.RemoteImages;
import io.github.dockerdigest.resolve.Resolved;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.HostImages;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Asks the registry about one image, within one deadline, and stores what it has seen: the last
 * digest, and when each {@link Content} first appeared. A {@link Candidate} is a version that waits
 * to be deployed to a {@link Follower}, which is the local tag or a swarm service.
 */
record UpstreamReader(
    ImageResolver resolver, State state, ImageRecord record, Holds holds, boolean offline) {

  /** Returns a registry's error as part of the result. An unreachable engine still throws. */
  static Upstream attempt(Supplier<Upstream> read) {
    try {
      return read.get();
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException error) {
      return Upstream.failed(error);
    }
  }

  RemoteImages remote() {
    return resolver.images();
  }

  /** Compares a tag's new digest with what one follower of the tag has deployed. */
  Upstream offer(
      String follower, @Nullable Content deployed, Resolved latest, Platforms platforms) {
    if (latest.version().content().sameAs(deployed)) {
      forgetCandidates(follower);
      return Upstream.offering(latest.version(), List.of(), latest.hold());
    }
    List<Candidate> candidates =
        new ArrayList<>(
            Candidates.after(
                record.tag().waiting().get(follower), deployed, latest.version(), holds));
    // The registry may have deleted an older candidate by the time it reaches the minimum age.
    while (true) {
      ImageVersion chosen = holds.decide(deployed, candidates).target();
      if (chosen == null || chosen.equals(latest.version()) || isPullable(chosen, platforms)) {
        break;
      }
      candidates.removeIf(candidate -> candidate.version().equals(chosen));
    }
    store(tag -> tag.withWaiting(follower, new TagState.Waiting(deployed, candidates)));
    return Upstream.offering(latest.version(), candidates, latest.hold());
  }

  void forgetCandidates(String follower) {
    if (record.tag().waiting().containsKey(follower)) {
      store(tag -> tag.withWaiting(follower, null));
    }
  }

  /** The containerd store does not show an image's config digest, but its manifests do. */
  LocalImage complete(LocalImage image, HostImages images, @Nullable Platform wanted) {
    if (image.content().config() != null) {
      return image;
    }
    remote().findPrevious(image.id(), image.platformOr(wanted));
    return images.withManifestDetails(image, wanted);
  }

  /** A state directory that cannot be written does not fail a check. */
  void store(UnaryOperator<TagState> change) {
    state.ifPossible(
        () ->
            state
                .images()
                .update(record.image(), stored -> stored.with(change.apply(stored.tag()))));
  }

  private boolean isPullable(ImageVersion version, Platforms platforms) {
    try {
      if (!offline) {
        resolver.verify(version.digest(), platforms);
      }
      return true;
    } catch (AgentException error) {
      if (error.kind() == ErrorKind.NOT_PULLABLE || error.kind() == ErrorKind.NO_PLATFORM) {
        return false;
      }
      throw error;
    }
  }
}
