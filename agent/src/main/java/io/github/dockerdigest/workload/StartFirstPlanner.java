package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.Strategy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Checks that a workload's new containers can run beside its old ones, and adjusts the settings in
 * its {@link Workload#notes} for that. See {@link StartFirst}.
 */
public record StartFirstPlanner(WorkloadDrivers drivers) {
  private static final String STOP_FIRST = "or set strategy: stop-first";

  /**
   * Throws if {@code strategy} asks for what is not possible. A swarm service keeps the order in
   * its own spec. An {@code order: start-first} in Compose's {@code update_config} is followed if
   * possible, and otherwise ignored.
   */
  public Workload plan(Workload workload, Strategy strategy) {
    if (!workload.running() || workload.isRestartOnly() || workload.kind() == Workload.Kind.SWARM) {
      return workload;
    }
    if (strategy == Strategy.START_FIRST) {
      return prepare(workload);
    }
    return workload.kind() == Workload.Kind.COMPOSE
            && new ComposeNotes(workload).prefersStartFirst()
        ? planIfPossible(workload, Strategy.START_FIRST)
        : workload;
  }

  /** For a rollback, which nothing may block. */
  public Workload planIfPossible(Workload workload, Strategy strategy) {
    try {
      return plan(workload, strategy);
    } catch (AgentException refusal) {
      if (refusal.code() != ErrorCode.RESTART_REFUSED) {
        throw refusal;
      }
      return workload;
    }
  }

  private Workload prepare(Workload workload) {
    if (workload.isCreatedFromTag()) {
      throw Refusals.of(
          workload,
          "with start-first the agent must create its replacement, but a unit or a script does",
          "run it from Compose or with `docker run --detach`, " + STOP_FIRST);
    }
    List<Inspection> containers = drivers.containersOf(workload);
    ObjectNode notes = workload.notes().deepCopy();
    if (workload.kind() == Workload.Kind.CONTAINER) {
      for (Inspection container : containers) {
        prepare(container, new ContainerNotes(workload).nextTemplate().orElseThrow())
            .writeTo(notes.putObject(Workload.NEXT));
      }
      return containers.isEmpty() ? workload : workload.withNotes(notes).startingFirst();
    }
    ComposeNotes compose = new ComposeNotes(workload);
    if (compose.edit().filter(ComposeEdit::needsCompose).isPresent()) {
      LoggerFactory.getLogger(StartFirstPlanner.class)
          .debug("{} stops first, as only Compose can deploy the edit of its files", workload);
      return workload;
    }
    if (compose.isDeployedByCompose() || !compose.hooks().isEmpty()) {
      throw Refusals.of(
          compose.service(),
          "start-first does not work with Compose's lifecycle hooks, or on Podman",
          "use the key `hooks`, " + STOP_FIRST);
    }
    ArrayNode copies = notes.putArray("copies");
    for (ComposeReplica replica : compose.savedReplicas()) {
      copies.add(
          containers.stream()
              .filter(replica::isFor)
              .findFirst()
              .map(each -> replica.notesWith(prepare(each, replica.template())))
              .orElse(replica.notes()));
    }
    return workload.withNotes(notes).startingFirst();
  }

  /**
   * The container's name becomes an alias too, so that it resolves while the containers are
   * renamed.
   */
  private static ContainerTemplate prepare(Inspection container, ContainerTemplate template) {
    ContainerTemplate prepared =
        template.withDynamicAddress(Endpoints.withAssignedAddress(container));
    clash(container, prepared)
        .ifPresent(
            what -> {
              throw Refusals.of(
                  container,
                  "with start-first two containers run at once, and they cannot share " + what,
                  "reach it through a proxy or a network alias, " + STOP_FIRST);
            });
    prepared
        .endpoints()
        .forEach(
            (network, endpoint) -> {
              endpoint.remove("MacAddress");
              if (!ContainerFactory.PREDEFINED_NETWORKS.contains(network)
                  && !Json.strings(endpoint.path("Aliases")).contains(container.name())) {
                List<String> aliases = Json.strings(endpoint.path("Aliases"));
                Stream.concat(aliases.stream(), Stream.of(container.name()))
                    .forEach(endpoint.putArray("Aliases")::add);
              }
            });
    return prepared;
  }

  private static Optional<String> clash(Inspection container, ContainerTemplate template) {
    JsonNode request = template.request();
    String mode = Json.text(request.at("/HostConfig/NetworkMode"));
    List<String> clashes = new ArrayList<>();
    if (mode.equals("host") || mode.startsWith(CreateRequest.CONTAINER_PREFIX)) {
      clashes.add("the ports of network mode " + mode);
    }
    request.at("/HostConfig/PortBindings").findValuesAsText("HostPort").stream()
        .filter(port -> port.matches("[1-9][0-9]*"))
        .forEach(port -> clashes.add("the published port " + port));
    Stream.of("IPv4Address", "IPv6Address")
        .flatMap(field -> request.at(Endpoints.IN_REQUEST).findValuesAsText(field).stream())
        .filter(address -> !address.isEmpty())
        .forEach(address -> clashes.add("the fixed address " + address));
    // Only the engine's own file tells a fixed MAC address from a random one on the other networks.
    Stream.concat(
            Stream.of(
                    request.path("MacAddress"),
                    request
                        .at(Endpoints.IN_REQUEST)
                        .path(container.mainNetwork())
                        .path("MacAddress"))
                .map(Json::text),
            container.configFile().findValuesAsText("DesiredMacAddress").stream())
        .filter(address -> !address.isEmpty())
        .forEach(address -> clashes.add("the fixed MAC address " + address));
    String hostname = Json.text(request.path("Hostname"));
    if (hostname.equals(container.name())
        || template.endpoints().values().stream()
            .anyMatch(each -> Json.strings(each.path("Aliases")).contains(hostname))) {
      clashes.add(
          "the host name " + hostname + ", which would bring the new one traffic before the gate");
    }
    return clashes.stream().findFirst().map(Text::printable);
  }
}
