package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.Window;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of a Puppet resource on disk.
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
    boolean hasCredentials,
    boolean discovered,
    @Nullable Related related,
    @Nullable StoredVersion notified) {
  record Related(List<String> containers, List<String> composeProjects) {}

  static StoredResource of(Declared declared) {
    return new StoredResource(
        declared.ensure().toString(),
        declared.localTags(),
        declared.limitsContainers() ? declared.containers() : null,
        declared.limitsServices() ? declared.services() : null,
        policyOf(declared),
        declared.soak(),
        declared.staged(),
        declared.ownLogin(),
        declared.discovered(),
        Nullables.map(
            declared.related(), each -> new Related(each.containers(), each.composeProjects())),
        Nullables.map(declared.announced(), StoredVersion::of));
  }

  Declared toDeclared() {
    return new Declared(
        Ensure.parse(ensure),
        List.copyOf(localTags),
        requireNonNullElse(containers, List.of()),
        requireNonNullElse(services, List.of()),
        containers != null && containers.isEmpty(),
        services != null && services.isEmpty(),
        Nullables.map(policy.get("platform"), Platform::parse),
        Nullables.map(policy.get("min-age"), Durations::parse),
        Nullables.map(policy.get("splay"), Durations::parse),
        Nullables.map(policy.get("window"), Window::parse),
        Nullables.map(policy.get("health-timeout"), Durations::parse),
        Nullables.map(policy.get("rollback"), Boolean::valueOf),
        policy.get("unit-prefix"),
        soak,
        staged,
        "restart".equals(policy.get("action")),
        hasCredentials,
        discovered,
        Nullables.map(
            related, each -> new Declared.Related(each.containers(), each.composeProjects())),
        Nullables.map(notified, StoredVersion::toVersion));
  }

  private static Map<String, String> policyOf(Declared declared) {
    Map<String, String> policy = new TreeMap<>();
    putIfSet(policy, "platform", declared.platform());
    putIfSet(policy, "min-age", Nullables.map(declared.minAge(), Durations::format));
    putIfSet(policy, "splay", Nullables.map(declared.splay(), Durations::format));
    putIfSet(policy, "window", declared.window());
    putIfSet(policy, "health-timeout", Nullables.map(declared.healthTimeout(), Durations::format));
    putIfSet(policy, "rollback", declared.rollback());
    putIfSet(policy, "unit-prefix", declared.unitPrefix());
    putIfSet(policy, "action", declared.betweenRuns() ? "restart" : null);
    return policy;
  }

  private static void putIfSet(Map<String, String> policy, String key, @Nullable Object value) {
    if (value != null) {
      policy.put(key, value.toString());
    }
  }
}
