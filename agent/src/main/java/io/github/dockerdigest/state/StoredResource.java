package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link PuppetSpec} on disk: the attributes of a Puppet resource. That class describes the other
 * fields.
 *
 * @param containers null if the attribute is not set, and empty if no container may restart
 * @param services the same, for swarm services
 * @param policy the per-image keys that are set, with the names and values of the settings file
 * @param notified the content that the resource's subscribers were last refreshed for
 */
record StoredResource(
    String ensure,
    List<Reference> localTags,
    @Nullable List<String> containers,
    @Nullable List<String> services,
    Map<String, String> policy,
    @Nullable Duration soak,
    boolean staged,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Reference promoted,
    boolean hasCredentials,
    boolean discovered,
    @Nullable Related related,
    @Nullable StoredVersion notified) {
  record Related(
      List<String> containers,
      List<String> composeProjects,
      @JsonInclude(JsonInclude.Include.NON_EMPTY)
          @Nullable Map<String, List<String>> composeFiles) {}

  static StoredResource of(PuppetSpec spec) {
    return new StoredResource(
        spec.ensure().toString(),
        spec.localTags(),
        spec.containers(),
        spec.services(),
        spec.policy().values(),
        spec.soak(),
        spec.staged(),
        spec.promoted(),
        spec.ownLogin(),
        spec.discovered(),
        new Related(
            spec.related().containers(),
            spec.related().composeProjects(),
            spec.related().composeFiles()),
        Nullables.map(spec.announced(), StoredVersion::of));
  }

  PuppetSpec toSpec() {
    return new PuppetSpec(
        Ensure.parse(ensure),
        List.copyOf(localTags),
        containers,
        services,
        UpdatePolicy.parse(policy),
        soak,
        staged,
        promoted,
        hasCredentials,
        discovered,
        related == null
            ? PuppetSpec.Related.NONE
            : new PuppetSpec.Related(
                related.containers(),
                related.composeProjects(),
                requireNonNullElse(related.composeFiles(), Map.of())),
        Nullables.map(notified, StoredVersion::toVersion));
  }
}
