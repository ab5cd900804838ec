package io.github.dockerdigest.spec;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.base.Text;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Reads per-image settings ({@link PolicyKey}s) from the {@code docker-digest.KEY} labels of
 * workloads, which are containers and swarm services.
 */
public final class PolicyLabels {
  private static final String PREFIX = "docker-digest.";
  public static final String HOOKS = PREFIX + PolicyKey.HOOKS.name();

  private PolicyLabels() {}

  public static boolean anyIn(Map<String, String> labels) {
    return labels.keySet().stream().anyMatch(name -> name.startsWith(PREFIX));
  }

  /**
   * The policy of one container or service. A label that it inherits from its image is ignored,
   * because whoever pushes an image must not control how it is deployed.
   */
  public static UpdatePolicy parse(
      String workload, Map<String, String> labels, Map<String, String> imageLabels) {
    UpdatePolicy policy =
        WatchtowerLabels.hold(labels).isPresent()
            ? UpdatePolicy.EMPTY.with(PolicyKey.ACTION, Action.REPORT.toString())
            : UpdatePolicy.EMPTY;
    for (Map.Entry<String, String> label : labels.entrySet()) {
      String name = label.getKey();
      if (name.startsWith(PREFIX) && !label.getValue().equals(imageLabels.get(name))) {
        try {
          policy = add(policy, name.substring(PREFIX.length()), label.getValue().strip());
          requireNoHostHook(policy.hooks());
        } catch (AgentException invalid) {
          throw new AgentException(
              ErrorCode.INVALID_LABEL,
              "label %s of %s: %s".formatted(Text.printable(name), workload, invalid.getMessage()));
        }
      }
    }
    return policy;
  }

  /**
   * Merges the policies of the workloads that share an image, and so need one value for each key.
   * If the values have an order, the greatest wins, such as the longest minimum age. Other
   * differences are an error.
   *
   * @param policies by workload
   */
  public static UpdatePolicy merge(Map<String, UpdatePolicy> policies) {
    UpdatePolicy merged = UpdatePolicy.EMPTY;
    for (PolicyKey<?> key : PolicyKey.ALL) {
      if (key.isPerWorkload()) {
        continue;
      }
      Optional<String> winner =
          policies.keySet().stream()
              .filter(workload -> requireNonNull(policies.get(workload)).find(key).isPresent())
              .reduce((first, second) -> choose(key, first, second, policies));
      if (winner.isPresent()) {
        merged = merged.with(key, text(key, winner.get(), policies));
      }
    }
    return merged;
  }

  /**
   * The hooks of all workloads, each limited to the workload that it is for. Empty if no label sets
   * hooks.
   *
   * @param lessSpecific supplies the hooks of the workloads that have no such label
   */
  public static UpdatePolicy hooksOf(
      Map<String, UpdatePolicy> policies, UpdatePolicy lessSpecific) {
    if (policies.values().stream().allMatch(each -> each.find(PolicyKey.HOOKS).isEmpty())) {
      return UpdatePolicy.EMPTY;
    }
    Hooks hooks =
        new TreeMap<>(policies)
            .entrySet().stream()
                // The keys are "container NAME" and "service NAME".
                .map(
                    each ->
                        each.getValue()
                            .over(lessSpecific)
                            .hooks()
                            .limitedTo(each.getKey().replaceFirst("^\\S+ ", "")))
                .reduce(Hooks.NONE, Hooks::and);
    return UpdatePolicy.EMPTY.with(PolicyKey.HOOKS, hooks.toString());
  }

  private static void requireNoHostHook(Hooks hooks) {
    if (hooks.all().stream().anyMatch(hook -> hook.kind() == Hook.Kind.HOST)) {
      throw new AgentException(
          ErrorCode.INVALID_VALUE,
          "a label cannot run a command on the host; move that hook to the settings file or to"
              + " Puppet");
    }
  }

  /** Other labels with the prefix are ignored, unless they look like a misspelt key. */
  private static UpdatePolicy add(UpdatePolicy policy, String name, String value) {
    return Spelling.nearest(name, PolicyKey.names()).isEmpty()
        ? policy
        : policy.with(PolicyKey.parse(name), value);
  }

  @SuppressWarnings("unchecked") // Both values come from one parser.
  private static <T> String choose(
      PolicyKey<T> key, String first, String second, Map<String, UpdatePolicy> policies) {
    T one = key.parser().apply(text(key, first, policies));
    T other = key.parser().apply(text(key, second, policies));
    if (one.equals(other)) {
      return first;
    }
    if (one instanceof Duration
        || one instanceof Integer
        || one instanceof Action
        || one instanceof Approval) {
      return ((Comparable<T>) one).compareTo(other) > 0 ? first : second;
    }
    throw new AgentException(
        ErrorCode.INVALID_LABEL,
        "%s and %s share an image, but their labels %s%s differ (%s and %s); give them the same value"
            .formatted(
                first,
                second,
                PREFIX,
                key.name(),
                Text.printable(text(key, first, policies)),
                Text.printable(text(key, second, policies))));
  }

  private static String text(
      PolicyKey<?> key, String workload, Map<String, UpdatePolicy> policies) {
    return requireNonNull(requireNonNull(policies.get(workload)).values().get(key.name()));
  }
}
