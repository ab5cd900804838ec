package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Adds the mounts that a container's settings alone would not restore: anonymous volumes that are
 * not {@linkplain AnonymousVolumes inherited}, and mounts from a {@code --volumes-from} container
 * that is gone.
 */
final class VolumeMounts {
  private VolumeMounts() {}

  /**
   * Adds to {@code host} each of {@code mounts} that it would otherwise lose.
   *
   * @param find looks up a container by name or id
   */
  static void reattach(
      ObjectNode host, List<Mount> mounts, Function<String, Optional<Inspection>> find) {
    List<Mount> inherited = dropMissingSources(host, find);
    Set<String> bound =
        binds(host).map(parts -> Mount.absolute(parts[1])).collect(Collectors.toSet());
    for (Mount mount : mounts) {
      if (!mount.isPersistent() || bound.contains(mount.target())) {
        continue;
      }
      Optional<ObjectNode> declared =
          Json.elements(host.path("Mounts")).stream()
              .filter(
                  entry -> Mount.absolute(Json.text(entry.path("Target"))).equals(mount.target()))
              .map(ObjectNode.class::cast)
              .findFirst();
      if (declared.isEmpty() && inherited.stream().noneMatch(other -> isSame(mount, other))) {
        host.withArrayProperty("Mounts").add(mount.toRequest());
      } else if (mount.isVolume()) {
        declared.ifPresent(entry -> entry.put("Source", mount.source()));
      }
    }
  }

  /** Whether the container's own settings name the volume. */
  static boolean isNamed(JsonNode inspectOrRequest, Mount volume) {
    JsonNode host = inspectOrRequest.path("HostConfig");
    return Stream.concat(
            binds(host).map(parts -> parts[0]),
            Json.elements(host.path("Mounts")).stream()
                .map(entry -> Json.text(entry.path("Source"))))
        .anyMatch(volume.source()::equals);
  }

  /**
   * Removes the missing containers from {@code VolumesFrom}, and returns the mounts of the others.
   */
  private static List<Mount> dropMissingSources(
      ObjectNode host, Function<String, Optional<Inspection>> find) {
    List<Mount> inherited = new ArrayList<>();
    if (host.path("VolumesFrom") instanceof ArrayNode sources) {
      List<String> entries = Json.strings(sources);
      sources.removeAll();
      for (String entry : entries) {
        find.apply(entry.replaceFirst(":.*", ""))
            .ifPresent(
                source -> {
                  sources.add(entry);
                  inherited.addAll(Mount.of(source));
                });
      }
    }
    return inherited;
  }

  private static boolean isSame(Mount one, Mount other) {
    return one.source().equals(other.source()) && one.target().equals(other.target());
  }

  /** Splits each bind into its source, target and options. */
  private static Stream<String[]> binds(JsonNode host) {
    return Json.strings(host.path("Binds")).stream()
        .map(bind -> bind.split(":", -1))
        .filter(parts -> parts.length > 1);
  }
}
