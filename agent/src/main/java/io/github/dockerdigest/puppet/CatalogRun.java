package io.github.dockerdigest.puppet;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.Applied;
import io.github.dockerdigest.reconcile.Outcome;
import io.github.dockerdigest.spec.ImageSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the agent knows of one Puppet run. A resource's update can include the images of later
 * resources.
 */
public final class CatalogRun {
  private final Map<Reference, Resource> resources = new LinkedHashMap<>();
  private final Map<Reference, Applied> appliedEarly = new HashMap<>();

  public CatalogRun(List<Resource> known) {
    known.forEach(this::add);
  }

  /** For a resource that the prefetch could not see, as it has a Deferred value. */
  public void add(Resource resource) {
    resources.put(resource.image(), resource);
  }

  /** The credentials for a request about {@code own}. Within its repository, only its own count. */
  public Map<Reference, Credentials> loginsFor(Resource own) {
    return Resource.logins(
        resources.values().stream()
            .filter(
                each ->
                    each.equals(own) || !each.image().repository().equals(own.image().repository()))
            .toList());
  }

  /** The images that may be changed with {@code own}. */
  Stream<ImageSpec> peersOf(Resource own) {
    return resources.values().stream()
        .filter(each -> !each.isAbsent() && each.noop() == own.noop())
        .map(Resource::spec);
  }

  void noteApplied(Applied applied) {
    if (!applied.outcome().equals(Outcome.NOTHING)) {
      appliedEarly.put(applied.plan().requested(), applied);
    }
  }

  /**
   * Present if another resource has updated the image, and its own resource has not reported that
   * yet.
   */
  Optional<Applied> appliedEarly(Reference image) {
    return Optional.ofNullable(appliedEarly.get(image));
  }

  void noteReported(Reference image) {
    appliedEarly.remove(image);
  }
}
