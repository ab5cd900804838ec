package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Workload;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs idle containers that keep a workload's volumes and old image in use while the workload is
 * stopped for an update. {@code docker system prune} removes stopped containers, and then
 * everything that no container uses, so only a running container protects them.
 */
final class PauseContainers {
  private static final Logger LOG = LoggerFactory.getLogger(PauseContainers.class);

  private final Containers containers;
  private final Set<Digest> heldImages = new HashSet<>();

  PauseContainers(Containers containers) {
    this.containers = containers;
  }

  /**
   * Containers without volumes share one pause container for each image. They need none if the
   * image can be pulled again.
   */
  void start(Workload workload, Inspection container) {
    // A unit's anonymous volumes are new at each start, and the unit must be able to remove them.
    List<Mount> volumes =
        Mount.of(container).stream()
            .filter(Mount::canBePruned)
            .filter(
                each ->
                    workload.kind() != Workload.Kind.SYSTEMD
                        || VolumeMounts.isNamed(container.json(), each))
            .toList();
    Digest image = container.container().imageId();
    if (volumes.isEmpty() && (workload.isPullable(image) || heldImages.contains(image))) {
      return;
    }
    heldImages.add(image);
    String name = TempNames.pause(workload.name(), container.id());
    try {
      if (containers.named(name).isEmpty()) {
        containers.create(name, request(container, volumes), null);
      }
      containers.start(name);
    } catch (EngineRefusal refusal) {
      LOG.warn(
          "{} is not protected from a prune during its update: {}",
          container,
          refusal.getMessage());
    }
  }

  void removeAll(List<Workload> workloads) {
    Set<String> names = workloads.stream().map(Workload::name).collect(Collectors.toSet());

    if (names.isEmpty()) {
      return;
    }
    for (Inspection pause :
        containers.withNameMatching(names.stream().map(name -> name + TempNames.PAUSE).toList())) {
      try {
        if (TempNames.isTemporary(pause.name())
            && names.contains(TempNames.original(pause.name()))) {
          containers.removeWithOwnVolumes(pause);
        }
      } catch (EngineRefusal refusal) {
        LOG.warn("{}; remove it later", refusal.getMessage());
      }
    }
  }

  /**
   * In an image without {@code sleep}, the engine's init process starts and exits, and the restart
   * policy leaves the container "restarting", which a prune skips too.
   */
  private static ObjectNode request(Inspection container, List<Mount> volumes) {
    ObjectNode request =
        Json.object()
            .put("Image", container.container().imageId().toString())
            .put("User", "65534:65534")
            .put("WorkingDir", "/");
    // Unlike the network "none" alone, this saves the engine the set-up of a network sandbox.
    request.put("NetworkDisabled", true);
    request.putArray("Entrypoint").add("sleep").add(String.valueOf(Integer.MAX_VALUE));
    request.putObject("Healthcheck").putArray("Test").add("NONE");
    ObjectNode host = request.putObject("HostConfig").put("Init", true).put("NetworkMode", "none");
    // An image that runs under a sandboxing runtime, such as gVisor, must use that runtime here
    // too.
    host.put("Runtime", Json.text(container.json().at("/HostConfig/Runtime")));
    host.putObject("RestartPolicy").put("Name", "always");
    host.putObject("LogConfig").put("Type", "none");
    host.putArray("CapDrop").add("ALL");
    host.putArray("SecurityOpt").add("no-new-privileges");
    for (Mount volume : volumes) {
      ObjectNode mount = volume.toRequest().put("ReadOnly", true);
      mount.putObject("VolumeOptions").put("NoCopy", true);
      host.withArrayProperty("Mounts").add(mount);
    }
    return request;
  }
}
