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
 * The resources of one Puppet run, and the images that were updated before Puppet reached their
 * resource. That happens if an earlier resource's image depends on them or is in the same group.
 */
public final class CatalogRun {
  private final Map<Reference, Resource> resources = new LinkedHashMap<>();
  private final Map<Reference, Applied> appliedEarly = new HashMap<>();

  public CatalogRun(List<Resource> known) {
    known.forEach(this::add);
  }

  /** Also called for each request, because the prefetch omits resources with a Deferred value. */
  public void add(Resource resource) {
    resources.put(resource.image(), resource);
  }

  /**
   * The credentials for a request about {@code own}. Those of other resources in the same
   * repository are left out.
   */
  public Map<Reference, Credentials> loginsFor(Resource own) {
    return Resource.logins(
        resources.values().stream()
            .filter(
                each ->
                    each.equals(own) || !each.image().repository().equals(own.image().repository()))
            .toList());
  }

  /** The images that may be updated together with {@code own}. */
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
