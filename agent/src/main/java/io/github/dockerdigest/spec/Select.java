package io.github.dockerdigest.spec;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The setting {@code select}: which workloads (containers and swarm services) are updated without
 * being named. A workload opts in or out with {@link #LABEL}.
 */
public enum Select {
  /** Those that do not opt out. */
  ALL,
  /** Those that opt in. */
  LABELLED;

  public static final String LABEL = "docker-digest.enable";

  /** Whether {@code *} in a {@link Selection} includes a workload with these labels. */
  public boolean includes(Map<String, String> labels) {
    return optsIn(labels) || (this == ALL && optOut(labels).isEmpty());
  }

  /** Whether a workload with these labels makes the agent check its image. */
  public boolean discovers(Map<String, String> labels) {
    return optsIn(labels) || (this == ALL && !WatchtowerLabels.hide(labels));
  }

  /** The label with which a workload opts out, as {@code key=value}. */
  static Optional<String> optOut(Map<String, String> labels) {
    String value = labels.getOrDefault(LABEL, "");
    return isOff(value) ? Optional.of(LABEL + "=" + value.strip()) : WatchtowerLabels.hold(labels);
  }

  static boolean optsIn(Map<String, String> labels) {
    return isOn(labels.getOrDefault(LABEL, ""));
  }

  /** Includes the spellings of Go's {@code ParseBool}, which Watchtower uses. */
  static boolean isOn(String value) {
    return Set.of("true", "t", "yes", "on", "1").contains(value.strip().toLowerCase(Locale.ROOT));
  }

  static boolean isOff(String value) {
    return Set.of("false", "f", "no", "off", "0").contains(value.strip().toLowerCase(Locale.ROOT));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
