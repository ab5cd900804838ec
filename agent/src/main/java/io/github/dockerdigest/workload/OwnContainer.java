package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the container that this process runs in, if the engine has it. */
record OwnContainer(Engine engine) {
  /** Docker and Podman mount this file from a directory that is named after the container. */
  private static final Pattern HOSTNAME_MOUNT =
      Pattern.compile("/([0-9a-f]{64})/(?:userdata/)?hostname /etc/hostname ");

  /** The id of the container that owns this process's network namespace; it may be another. */
  private static final Supplier<Optional<String>> NETWORK_OWNER =
      Lazy.of(
          () ->
              HOSTNAME_MOUNT
                  .matcher(readProc("mountinfo"))
                  .results()
                  .map(found -> found.group(1))
                  .findFirst());

  private static final Map<String, String> ID_BY_NETWORK_OWNER = new ConcurrentHashMap<>();

  Optional<Inspection> find() {
    return NETWORK_OWNER
        .get()
        .map(owner -> ID_BY_NETWORK_OWNER.computeIfAbsent(owner, this::idAmongUsersOf))
        .flatMap(id -> engine.containers().find(id));
  }

  /**
   * Leaves out this process's container unless it runs {@code serve}, as its replacement would run
   * the one-off command again.
   */
  List<Container> withoutOneOff(List<Container> all) {
    return NETWORK_OWNER
        .get()
        .filter(owner -> all.stream().anyMatch(each -> each.id().equals(owner)))
        .flatMap(any -> find())
        .filter(own -> !Json.strings(own.json().path("Args")).contains("serve"))
        .map(own -> all.stream().filter(each -> !each.id().equals(own.id())).toList())
        .orElse(all);
  }

  /**
   * A container that joins another's network also gets that container's {@code /etc/hostname}. So
   * this picks the one whose environment variables best match those of this process.
   */
  private @Nullable String idAmongUsersOf(String ownerId) {
    Containers containers = engine.containers();
    Inspection owner = containers.find(ownerId).orElse(null);
    if (owner == null) {
      return null;
    }
    Dependants dependants = new Dependants(containers);
    dependants.refresh();
    List<String> variables = List.of(readProc("environ").split("\0", -1));
    return Stream.concat(
            Stream.of(owner), dependants.joining(owner).stream().filter(Inspection::running))
        .max(
            Comparator.comparingInt(
                each ->
                    Json.strings(each.json().at("/Config/Env")).stream()
                        .mapToInt(variable -> variables.contains(variable) ? 1 : -1)
                        .sum()))
        .orElseThrow()
        .id();
  }

  private static String readProc(String name) {
    try (InputStream file = Files.newInputStream(Path.of("/proc/self", name))) {
      return new String(file.readNBytes(1 << 20), UTF_8);
    } catch (IOException notLinux) {
      return "";
    }
  }
}
