package io.github.dockerdigest.workload;

import java.util.regex.Pattern;

/** The temporary names of the containers that an update creates or renames. */
final class TempNames {
  static final String PAUSE = ".docker-digest-pause-";

  private static final Pattern TEMPORARY =
      Pattern.compile(".+\\.docker-digest-(next|old|pause|hook|definition|updater)-[0-9a-f]{12}");

  private TempNames() {}

  /** The replacement, until it takes over the name. */
  static String next(String name, String oldId) {
    return name + ".docker-digest-next-" + oldId.substring(0, 12);
  }

  static String old(String name, String oldId) {
    return name + ".docker-digest-old-" + oldId.substring(0, 12);
  }

  static String pause(String name, String oldId) {
    return name + PAUSE + oldId.substring(0, 12);
  }

  static String hook(String name, int index) {
    return name + ".docker-digest-hook-%012x".formatted(index);
  }

  static String updater(String name) {
    return name + ".docker-digest-updater-" + "0".repeat(12);
  }

  /**
   * A container that never starts, and passes the settings of a {@code docker::run} to the agent.
   * The Puppet module creates and removes it.
   */
  static String definition(String name) {
    return name + ".docker-digest-definition-" + "0".repeat(12);
  }

  static String original(String name) {
    return isTemporary(name) ? name.substring(0, name.lastIndexOf(".docker-digest-")) : name;
  }

  static boolean isUpdater(String name) {
    return name.equals(updater(original(name)));
  }

  static boolean isTemporary(String name) {
    return name.contains(".docker-digest-") && TEMPORARY.matcher(name).matches();
  }
}
