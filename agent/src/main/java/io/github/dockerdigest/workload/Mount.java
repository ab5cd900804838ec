package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * An entry of a container's top-level {@code Mounts}.
 *
 * @param source a volume's name, or a path on the host
 * @param destination as the engine shows it, which is relative for {@code VOLUME ./cache}
 */
record Mount(String type, String source, String destination, String driver, boolean writable) {
  static List<Mount> of(Inspection container) {
    return of(container.json().path("Mounts"));
  }

  /** The container's mounts, without the volumes that another mount hides. */
  static List<Mount> of(JsonNode mounts) {
    List<Mount> all = all(mounts);
    return all.stream().filter(mount -> !mount.isHiddenIn(all)).toList();
  }

  /**
   * The engine treats {@code ./cache} and {@code /cache} as different paths. It creates a volume
   * for the first, and mounts the second on top of it.
   */
  static List<Mount> hidden(JsonNode mounts) {
    List<Mount> all = all(mounts);
    return all.stream().filter(mount -> mount.isHiddenIn(all)).toList();
  }

  /** Works on strings, because {@code Path} rejects non-ASCII characters in the C locale. */
  static String absolute(String path) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return "/" + String.join("/", names);
  }

  String target() {
    return absolute(destination);
  }

  boolean contains(String path) {
    return (absolute(path) + "/").startsWith(target() + "/");
  }

  boolean isVolume() {
    return type.equals("volume");
  }

  /** Whether data in this mount is kept after the container is removed. */
  boolean isPersistent() {
    return isVolume() || isBind();
  }

  boolean isBind() {
    return type.equals("bind");
  }

  /** Whether it is a volume with a name that the engine generated. */
  boolean isAnonymous() {
    return isVolume() && source.matches("[0-9a-f]{64}");
  }

  /** A prune removes only volumes of the local driver. */
  boolean canBePruned() {
    return isVolume() && driver.equals("local");
  }

  /** As an entry of {@code HostConfig.Mounts}. */
  ObjectNode toRequest() {
    return Json.object()
        .put("Type", type)
        .put("Source", source)
        .put("Target", target())
        .put("ReadOnly", !writable);
  }

  private boolean isHiddenIn(List<Mount> all) {
    return isVolume()
        && !destination.startsWith("/")
        && all.stream()
            .anyMatch(
                other -> other.destination.startsWith("/") && other.target().equals(target()));
  }

  private static List<Mount> all(JsonNode mounts) {
    return Json.elements(mounts).stream()
        .map(
            mount -> {
              String type = Json.text(mount.path("Type"));
              return new Mount(
                  type,
                  Json.text(mount.path(type.equals("volume") ? "Name" : "Source")),
                  Json.text(mount.path("Destination")),
                  Json.text(mount.path("Driver")),
                  mount.path("RW").asBoolean(true));
            })
        .toList();
  }
}
