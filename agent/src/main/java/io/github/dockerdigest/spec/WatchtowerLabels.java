package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The labels that a workload may still have from Watchtower. */
public final class WatchtowerLabels {
  private static final String PREFIX = "com.centurylinklabs.watchtower.";
  private static final Set<String> HONOURED = Set.of("monitor-only", "no-pull", "scope");

  /** By the part of the name before its first dot. */
  private static final Map<String, String> EQUIVALENTS =
      Map.of(
          "enable", Select.LABEL + "=true with the setting select: labelled",
          "lifecycle", PolicyLabels.HOOKS,
          "cooldown-delay", "docker-digest.min-age",
          "depends-on", "depends_on in Compose, or the setting groups",
          "stop-signal", "the container's own --stop-signal");

  private WatchtowerLabels() {}

  /** The label that holds a workload back, as {@code key=value}, unless ours opts it in. */
  static Optional<String> hold(Map<String, String> labels) {
    return Stream.of("enable", "scope", "monitor-only", "no-pull")
        .filter(name -> holds(name, labels) && !Select.optsIn(labels))
        .findFirst()
        .map(name -> PREFIX + name + "=" + Text.printable(valueOf(name, labels)));
  }

  /** Whether Watchtower would not even check the workload's image. */
  static boolean hide(Map<String, String> labels) {
    return holds("enable", labels) || holds("scope", labels);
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
        ? !holds(name, labels) && !labels.containsKey(Select.LABEL)
        : !HONOURED.contains(name);
  }

  private static String advice(String name) {
    String equivalent = EQUIVALENTS.get(name.split("\\.", 2)[0]);
    return equivalent == null ? "see docs/coming-from-watchtower.md" : "use " + equivalent;
  }

  private static boolean holds(String name, Map<String, String> labels) {
    String value = valueOf(name, labels);
    return switch (name) {
      case "enable" -> Select.isOff(value);
      // A scope gives the workload to another instance.
      case "scope" -> !value.isEmpty() && !value.equals("none");
      default -> Select.isOn(value);
    };
  }

  private static String valueOf(String name, Map<String, String> labels) {
    return labels.getOrDefault(PREFIX + name, "").strip();
  }
}
