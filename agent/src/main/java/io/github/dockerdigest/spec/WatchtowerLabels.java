package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Interprets the labels of Watchtower, another container updater, which a container or service may
 * still have after a migration.
 */
public final class WatchtowerLabels {
  private static final String PREFIX = "com.centurylinklabs.watchtower.";
  private static final Set<String> HONOURED = Set.of("monitor-only", "no-pull", "scope");

  /** What to use instead of a label. The key is the label's first word after {@link #PREFIX}. */
  private static final Map<String, String> EQUIVALENTS =
      Map.of(
          "enable", Select.LABEL + "=true with the setting select: labelled",
          "lifecycle", PolicyLabels.HOOKS,
          "cooldown-delay", "docker-digest.min-age",
          "depends-on", "depends_on in Compose, or the setting groups",
          "stop-signal", "the container's own --stop-signal");

  private WatchtowerLabels() {}

  /**
   * The label that forbids updating a workload, as {@code key=value}. Empty if {@link Select#LABEL}
   * opts the workload in.
   */
  static Optional<String> hold(Map<String, String> labels) {
    return Stream.of("enable", "scope", "monitor-only", "no-pull")
        .filter(name -> forbidsUpdate(name, labels) && !Select.optsIn(labels))
        .findFirst()
        .map(name -> PREFIX + name + "=" + Text.printable(valueOf(name, labels)));
  }

  /** Whether Watchtower would not even check the workload's image. */
  static boolean hide(Map<String, String> labels) {
    return forbidsUpdate("enable", labels) || forbidsUpdate("scope", labels);
  }

  /** One warning for all of a workload's labels that have no effect. */
  public static Optional<String> warning(String workload, Map<String, String> labels) {
    List<String> ignored =
        labels.keySet().stream()
            .filter(key -> key.startsWith(PREFIX))
            .map(key -> key.substring(PREFIX.length()))
            .filter(name -> isIgnored(name, labels))
            .sorted()
            .map(name -> PREFIX + Text.printable(name) + " (" + advice(name) + ")")
            .toList();
    return ignored.isEmpty()
        ? Optional.empty()
        : Optional.of(
            workload + " has labels of Watchtower that are ignored: " + String.join(", ", ignored));
  }

  private static boolean isIgnored(String name, Map<String, String> labels) {
    return name.equals("enable")
        ? !forbidsUpdate(name, labels) && !labels.containsKey(Select.LABEL)
        : !HONOURED.contains(name);
  }

  private static String advice(String name) {
    String equivalent = EQUIVALENTS.get(name.split("\\.", 2)[0]);
    return equivalent == null ? "see docs/coming-from-watchtower.md" : "use " + equivalent;
  }

  private static boolean forbidsUpdate(String name, Map<String, String> labels) {
    String value = valueOf(name, labels);
    return switch (name) {
      case "enable" -> Select.isOff(value);
      // A scope gives the workload to another Watchtower instance.
      case "scope" -> !value.isEmpty() && !value.equals("none");
      default -> Select.isOn(value);
    };
  }

  private static String valueOf(String name, Map<String, String> labels) {
    return labels.getOrDefault(PREFIX + name, "").strip();
  }
}
