package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What updates have left behind.
 *
 * @param kept earlier content, newest first
 * @param pulled what the agent itself pulled, and so may remove
 * @param servicesBefore the image that each swarm service had before its last update
 * @param leftDown workloads that a failed update left stopped, for the next one to start
 */
public record Deployed(
    List<Kept> kept,
    List<Digest> pulled,
    Map<String, Reference> servicesBefore,
    List<String> leftDown) {
  static final Deployed NOTHING = new Deployed(List.of(), List.of(), Map.of(), List.of());

  private static final int WORKLOAD_LIMIT = 1000;

  /** An earlier image, and the name that saves it from {@code docker image prune}. */
  public record Kept(Reference name, Digest id) {}

  public Deployed withKept(List<Kept> images) {
    return new Deployed(images, pulled, servicesBefore, leftDown);
  }

  public Deployed withPulled(List<Digest> ids) {
    return new Deployed(kept, ids, servicesBefore, leftDown);
  }

  public Deployed withServiceBefore(String service, @Nullable Reference image) {
    Map<String, Reference> changed = new LinkedHashMap<>(servicesBefore);
    changed.remove(service);
    if (image != null) {
      changed.put(service, image);
    }
    if (changed.size() > WORKLOAD_LIMIT) {
      changed.remove(changed.keySet().iterator().next());
    }
    return new Deployed(kept, pulled, changed, leftDown);
  }

  public Deployed withLeftDown(List<String> workloads) {
    int surplus = Math.max(0, workloads.size() - WORKLOAD_LIMIT);
    return new Deployed(kept, pulled, servicesBefore, workloads.stream().skip(surplus).toList());
  }
}
