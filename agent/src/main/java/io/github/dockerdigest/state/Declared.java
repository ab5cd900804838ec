package io.github.dockerdigest.state;

import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.Window;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a Puppet resource says of an image, which binds every other door. Null means that the
 * resource leaves it to the settings. Credentials are never part of it.
 *
 * @param noContainers whether {@code containers} is an empty list, and not just left out
 * @param noServices the same for {@code services}
 * @param soak set where this host is a canary of the image
 * @param staged whether a rollout chose {@code ensure}, and not a person
 * @param betweenRuns whether the resident agent may change the image
 * @param ownLogin whether the resource has credentials, which no other door can know
 * @param discovered whether the class derived the resource, and no person named the image
 * @param related null if the catalog has nothing of the kind
 * @param announced the content that the resource's subscribers last heard of
 */
public record Declared(
    Ensure ensure,
    List<Reference> localTags,
    List<String> containers,
    List<String> services,
    boolean noContainers,
    boolean noServices,
    @Nullable Platform platform,
    @Nullable Duration minAge,
    @Nullable Duration splay,
    @Nullable Window window,
    @Nullable Duration healthTimeout,
    @Nullable Boolean rollback,
    @Nullable String unitPrefix,
    @Nullable Duration soak,
    boolean staged,
    boolean betweenRuns,
    boolean ownLogin,
    boolean discovered,
    @Nullable Related related,
    @Nullable ImageVersion announced) {
  /**
   * What puppetlabs-docker manages in the same catalog.
   *
   * @param containers those of each {@code docker::run} of the image
   * @param composeProjects those of every {@code docker_compose}
   */
  public record Related(List<String> containers, List<String> composeProjects) {
    public static final Related NOTHING = new Related(List.of(), List.of());
  }

  /** False where it is to be absent, or is named for swarm services alone. */
  public boolean wantsLocalImage() {
    return !ensure.is(Ensure.State.ABSENT) && (services.isEmpty() || !containers.isEmpty());
  }

  /** Whether the resource says which containers restart, be it none. */
  public boolean limitsContainers() {
    return noContainers || !containers.isEmpty();
  }

  public boolean limitsServices() {
    return noServices || !services.isEmpty();
  }

  public Declared announcing(@Nullable ImageVersion release) {
    return new Declared(
        ensure,
        localTags,
        containers,
        services,
        noContainers,
        noServices,
        platform,
        minAge,
        splay,
        window,
        healthTimeout,
        rollback,
        unitPrefix,
        soak,
        staged,
        betweenRuns,
        ownLogin,
        discovered,
        related,
        release);
  }
}
