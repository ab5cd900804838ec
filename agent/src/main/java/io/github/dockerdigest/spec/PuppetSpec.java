package io.github.dockerdigest.spec;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of a {@code docker_image_digest} resource, without its credentials. They are
 * stored, and then also apply to the command line and the resident agent.
 *
 * @param containers the containers to restart; null if the attribute is not set. An empty list
 *     forbids restarts
 * @param services the same, for swarm services
 * @param soak how long new content must run healthily here before other hosts get it; set only if
 *     this host is a canary for the image
 * @param staged whether a staged rollout (canaries first) chose {@code ensure}, and not the user
 * @param promoted the newer tag, with its digest, that a staged rollout has released to all hosts.
 *     {@code ensure} still refers to the declared tag
 * @param ownLogin whether the resource has its own registry credentials, which the command line and
 *     the resident agent cannot use
 * @param discovered whether the Puppet class derived the resource from a {@code docker::run}
 * @param announced the version that the resource's subscribers were last refreshed for
 */
public record PuppetSpec(
    Ensure ensure,
    List<Reference> localTags,
    @Nullable List<String> containers,
    @Nullable List<String> services,
    UpdatePolicy policy,
    @Nullable Duration soak,
    boolean staged,
    @Nullable Reference promoted,
    boolean ownLogin,
    boolean discovered,
    Related related,
    @Nullable ImageVersion announced) {

  /**
   * What puppetlabs-docker manages in the same catalog.
   *
   * @param containers the container of each {@code docker::run} of the image
   * @param composeProjects the project of every {@code docker_compose}
   * @param composeFiles the {@code compose_files} of each of those projects
   */
  public record Related(
      List<String> containers,
      List<String> composeProjects,
      Map<String, List<String>> composeFiles) {
    public static final Related NONE = new Related(List.of(), List.of(), Map.of());
  }

  /** The workloads that the resource restarts. */
  public Selection selection() {
    return new Selection(
        requireNonNullElse(containers, List.of()), requireNonNullElse(services, List.of()));
  }

  /**
   * The workloads that the command line and the resident agent may restart. A resource without a
   * list may restart workloads through its subscribers, so it forbids nothing.
   */
  public Selection allowed() {
    List<String> all = List.of(Selection.ALL);
    return new Selection(requireNonNullElse(containers, all), requireNonNullElse(services, all));
  }

  /** Whether the resource says {@code containers => []}. */
  public boolean forbidsContainers() {
    return containers != null && containers.isEmpty();
  }

  /** Whether the resource lists the container by its own name, or by its Compose service. */
  public boolean lists(Container container) {
    return containers != null
        && (containers.contains(container.name())
            || containers.contains(container.composeService()));
  }

  /** False if the image is to be absent, or is declared only for swarm services. */
  public boolean needsLocalImage() {
    return !ensure.is(Ensure.State.ABSENT) && !selection().onlyServices();
  }

  public PuppetSpec withAnnounced(@Nullable ImageVersion version) {
    return new PuppetSpec(
        ensure,
        localTags,
        containers,
        services,
        policy,
        soak,
        staged,
        promoted,
        ownLogin,
        discovered,
        related,
        version);
  }

  /**
   * The attributes for a newer tag that {@code track} moves to. A digest in {@code ensure} and the
   * local tags are dropped, as they belong to the declared tag.
   */
  public PuppetSpec forNewerTag() {
    return forNewerTag(ensure.is(Ensure.State.LATEST) ? ensure : Ensure.PRESENT);
  }

  /** The attributes for a newer tag with an {@code ensure} of its own. */
  public PuppetSpec forNewerTag(Ensure tagEnsure) {
    return new PuppetSpec(
        tagEnsure,
        List.of(),
        containers,
        services,
        policy,
        soak,
        staged,
        promoted,
        ownLogin,
        discovered,
        new Related(List.of(), related.composeProjects(), Map.of()),
        null);
  }
}
