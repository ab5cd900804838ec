package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What previous updates of an image have done on this host.
 *
 * @param kept the previous images, newest first
 * @param pulled the ids of the images that the agent pulled, and so may remove
 * @param servicesBefore the image that each swarm service had before its last update
 * @param leftDown workloads that a failed update left stopped, for the next one to start
 */
public record DeployState(
    List<Kept> kept,
    List<Digest> pulled,
    Map<String, Reference> servicesBefore,
    List<String> leftDown) {
  static final DeployState EMPTY = new DeployState(List.of(), List.of(), Map.of(), List.of());

  private static final int WORKLOAD_LIMIT = 1000;

  /** A previous image, and the name that protects it from {@code docker image prune}. */
  public record Kept(Reference name, Digest id) {}

  public DeployState withKept(List<Kept> images) {
    return new DeployState(images, pulled, servicesBefore, leftDown);
  }

  public DeployState withPulled(List<Digest> ids) {
    return new DeployState(kept, ids, servicesBefore, leftDown);
  }

  public DeployState withServiceBefore(String service, @Nullable Reference image) {
    Map<String, Reference> changed = new LinkedHashMap<>(servicesBefore);
    changed.remove(service);
    if (image != null) {
      changed.put(service, image);
    }
    if (changed.size() > WORKLOAD_LIMIT) {
      changed.remove(changed.keySet().iterator().next());
    }
    return new DeployState(kept, pulled, changed, leftDown);
  }

  public DeployState withLeftDown(List<String> workloads) {
    int surplus = Math.max(0, workloads.size() - WORKLOAD_LIMIT);
    return new DeployState(kept, pulled, servicesBefore, workloads.stream().skip(surplus).toList());
  }
}
