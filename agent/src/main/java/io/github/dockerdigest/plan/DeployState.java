package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What previous updates of an image have done on this host.
 *
 * @param kept the previous images, newest first
 * @param pulled the ids of the images that the agent pulled, and so may remove
 * @param servicesBefore the image that each swarm service had before its last update
 * @param retry the content that waits for another attempt after a failed update
 * @param failedPins the quarantined content that has failed while Puppet declared it by digest
 * @param deferred the content to which a before-stop hook last answered "not now"
 */
public record DeployState(
    List<Kept> kept,
    List<Digest> pulled,
    Map<String, Reference> servicesBefore,
    Deployment last,
    Retry retry,
    List<ImageVersion> failedPins,
    List<ImageVersion> deferred) {
  static final DeployState EMPTY =
      new DeployState(
          List.of(), List.of(), Map.of(), Deployment.NONE, Retry.NONE, List.of(), List.of());

  private static final int SERVICE_LIMIT = 1000;

  /** A previous image, and the name that protects it from {@code docker image prune}. */
  public record Kept(Reference name, Digest id) {}

  public Stream<Digest> keptIds() {
    return kept.stream().map(Kept::id);
  }

  public DeployState withKept(List<Kept> images) {
    return new DeployState(images, pulled, servicesBefore, last, retry, failedPins, deferred);
  }

  public DeployState withPulled(List<Digest> ids) {
    return new DeployState(kept, ids, servicesBefore, last, retry, failedPins, deferred);
  }

  /** Forgets the images with these ids, which the engine no longer has. */
  public DeployState without(Set<Digest> removed) {
    return withKept(kept.stream().filter(each -> !removed.contains(each.id())).toList())
        .withPulled(pulled.stream().filter(id -> !removed.contains(id)).toList());
  }

  DeployState withServiceBefore(String service, @Nullable Reference image) {
    Map<String, Reference> changed = new LinkedHashMap<>(servicesBefore);
    changed.remove(service);
    if (image != null) {
      changed.put(service, image);
    }
    if (changed.size() > SERVICE_LIMIT) {
      changed.remove(changed.keySet().iterator().next());
    }
    return new DeployState(kept, pulled, changed, last, retry, failedPins, deferred);
  }

  DeployState with(Deployment changed) {
    return new DeployState(kept, pulled, servicesBefore, changed, retry, failedPins, deferred);
  }

  DeployState with(Retry changed) {
    return new DeployState(kept, pulled, servicesBefore, last, changed, failedPins, deferred);
  }

  DeployState withFailedPins(List<ImageVersion> versions) {
    return new DeployState(kept, pulled, servicesBefore, last, retry, versions, deferred);
  }

  DeployState withDeferred(List<ImageVersion> versions) {
    return new DeployState(kept, pulled, servicesBefore, last, retry, failedPins, versions);
  }
}
