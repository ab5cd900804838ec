package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Exit;
import io.github.dockerdigest.inventory.HealthCheckConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.stream.Collectors;

/** The output of {@code docker inspect} for a container. It holds secrets, so it is never shown. */
public record Inspection(JsonNode json) {
  public Container container() {
    return Container.of(
        id(),
        name(),
        Json.text(json.at("/Config/Image")),
        Images.id(json.path("Image")),
        Json.stringMap(json.at("/Config/Labels")),
        state());
  }

  public String id() {
    return Json.text(json.path("Id"));
  }

  public String name() {
    return Json.text(json.path("Name")).replaceFirst("^/", "");
  }

  /**
   * Such as {@code created}, {@code running}, {@code restarting}, {@code paused} or {@code exited}.
   */
  public String state() {
    return Json.text(json.at("/State/Status"));
  }

  /** Also true between the attempts of a restart policy. */
  public boolean running() {
    return json.at("/State/Running").asBoolean();
  }

  /** Empty if there is no health check. */
  public String health() {
    return Json.text(json.at("/State/Health/Status"));
  }

  public HealthCheckConfig healthCheck() {
    return HealthCheckConfig.of(json.at("/Config/Healthcheck"));
  }

  public Instant finishedAt() {
    return OffsetDateTime.parse(Json.text(json.at("/State/FinishedAt"))).toInstant();
  }

  /**
   * The engine's config.v2.json for the container, which has settings that no API call shows. The
   * result is a {@link MissingNode} unless this process is root on the engine's host.
   */
  public JsonNode configFile() {
    String hostnameFile = Json.text(json.path("HostnamePath"));
    try {
      return hostnameFile.contains(id())
          ? Json.parse(SmallFiles.read(Path.of(hostnameFile).resolveSibling("config.v2.json")))
          : MissingNode.getInstance();
    } catch (IOException | AgentException unreadable) {
      return MissingNode.getInstance();
    }
  }

  public Instant createdAt() {
    return OffsetDateTime.parse(Json.text(json.path("Created"))).toInstant();
  }

  public Instant startedAt() {
    return OffsetDateTime.parse(Json.text(json.at("/State/StartedAt"))).toInstant();
  }

  /**
   * The name of the network that the container was created on, which {@code NetworkMode} may give
   * by id.
   */
  public String mainNetwork() {
    String mode = Json.text(json.at("/HostConfig/NetworkMode"));
    return json.at("/NetworkSettings/Networks").properties().stream()
        .filter(
            each ->
                mode.length() >= 12
                    && Json.text(each.getValue().path("NetworkID")).startsWith(mode))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(mode.equals("default") ? "bridge" : mode);
  }

  public Map<String, String> environment() {
    return Json.strings(json.at("/Config/Env")).stream()
        .map(entry -> entry.split("=", 2))
        .filter(parts -> parts.length == 2)
        .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1], (first, last) -> last));
  }

  public int exitCode() {
    return json.at("/State/ExitCode").asInt();
  }

  /**
   * Whether the container was stopped or killed, and did not end by itself.
   *
   * @param unwatched whether the agent was not running when the container ended. The host may then
   *     have lost power, which the engine shows as exit status 255
   */
  public boolean wasInterrupted(boolean unwatched) {
    Exit.Cause cause = Exit.of(finishedAt(), exitCode(), unwatched && exitCode() == 255).cause();
    return cause != Exit.Cause.PROCESS && !json.at("/State/OOMKilled").asBoolean();
  }

  public boolean autoRemove() {
    return json.at("/HostConfig/AutoRemove").asBoolean();
  }

  /**
   * Whether the container was started in the foreground, so that a script or a person may be
   * waiting for it.
   */
  public boolean attached() {
    return json.at("/Config/AttachStdout").asBoolean();
  }

  /** Whether the container is an interactive session, such as {@code docker run --rm -it}. */
  public boolean interactive() {
    return autoRemove() && json.at("/Config/AttachStdin").asBoolean();
  }

  @Override
  public String toString() {
    return "container " + name();
  }
}
