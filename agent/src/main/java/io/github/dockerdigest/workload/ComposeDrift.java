package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Refuses a service for which Compose would deploy more than an image, or could not finish. */
final class ComposeDrift {
  private static final Map<String, String> NAMESPACES =
      Map.of("network_mode", "NetworkMode", "ipc", "IpcMode", "pid", "PidMode");
  private static final Pattern RESOURCE_CHANGE =
      Pattern.compile("\\b(Network|Volume) \"?([\\w.-]+)\"? +(?:Creat|Remov)");

  private final Containers containers;
  private final ComposeService service;
  private final ComposeModel model;

  ComposeDrift(Containers containers, ComposeService service, ComposeModel model) {
    this.containers = containers;
    this.service = service;
    this.model = model;
  }

  void requireNone(List<Inspection> replicas) {
    requireSameDefinition(replicas);
    requireVariablesOfFiles();
    rehearse(replicas.size());
  }

  void requireSameDefinition(List<Inspection> replicas) {
    List<String> hashes =
        replicas.stream()
            .map(each -> each.container().label(ComposeService.HASH))
            .distinct()
            .toList();
    if (hashes.size() == 1 && model.hashesTo(hashes.get(0), references(replicas.get(0)))) {
      return;
    }
    String causes =
        model.unset().isEmpty()
            ? "they were edited, or it was started with other variables or another version of"
                + " Compose"
            : "they were edited, or they need a value in .env for "
                + String.join(", ", model.unset());
    throw service.needsUp(
        "its files no longer give what it runs with ("
            + causes
            + "), so more than its image would change");
  }

  /** The containers that stood for other services when {@code replica} was made. */
  private ObjectNode references(Inspection replica) {
    ObjectNode references = Json.object();
    JsonNode host = replica.json().path("HostConfig");
    NAMESPACES.forEach(
        (key, setting) -> {
          String declared = Json.text(model.definition().path(key));
          Dependants.joined(host.path(setting))
              .filter(
                  id ->
                      declared.startsWith("service:")
                          && mayBe(id, declared.substring("service:".length())))
              .ifPresent(id -> references.put(key, Recreation.JOINS + id));
        });
    if (host.path("VolumesFrom").size() == model.definition().path("volumes_from").size()
        && !host.path("VolumesFrom").isEmpty()) {
      references.set("volumes_from", host.path("VolumesFrom"));
    }
    return references;
  }

  /** A container that is gone has been replaced by this update. */
  private boolean mayBe(String id, String serviceName) {
    return containers
        .find(id)
        .map(found -> found.container().label(ComposeService.SERVICE).equals(serviceName))
        .orElse(true);
  }

  /** Compose writes configs and secrets only once the old container is gone, and hashes neither. */
  private void requireVariablesOfFiles() {
    Set<String> lacking = new TreeSet<>();
    List<String> needed = used(model.project(), "environment");
    if (!needed.isEmpty()) {
      Subprocess.Result known = model.ask(List.of("config", "--environment"));
      needed.stream()
          .filter(
              name -> known.status() == 0 && !("\n" + known.stdout()).contains("\n" + name + "="))
          .forEach(lacking::add);
    }
    if (!model.unset().isEmpty() && model.definition().has("configs")) {
      String contents = String.join("\n", used(model.uninterpolated(), "content"));
      model.unset().stream()
          .filter(name -> Pattern.compile("\\$\\{?" + name + "\\b").matcher(contents).find())
          .forEach(lacking::add);
    }
    if (!lacking.isEmpty()) {
      throw ComposeModel.lacking(service, List.copyOf(lacking));
    }
    for (String file : used(model.project(), "file")) {
      if (Files.notExists(service.resolve(file))) {
        throw Refusals.of(service, Text.quoted(file) + " is missing", "put it back");
      }
    }
  }

  /** One field of each config and secret that the service uses. */
  private List<String> used(JsonNode project, String field) {
    return Stream.of("configs", "secrets")
        .flatMap(
            kind ->
                Json.elements(model.definition().path(kind)).stream()
                    .map(use -> project.path(kind).path(Json.text(use.path("source")))))
        .map(source -> Json.text(source.path(field)))
        .filter(value -> !value.isEmpty())
        .toList();
  }

  /** A service's hash covers the names of its networks and volumes, but not what they stand for. */
  private void rehearse(int replicas) {
    Subprocess.Result rehearsal =
        model.ask(ComposeModel.join(List.of("--dry-run"), service.up(replicas, false, false)));
    Matcher change = RESOURCE_CHANGE.matcher(rehearsal.stdout() + rehearsal.stderr());
    if (change.find()) {
      throw service.needsUp(
          "Compose would also make %s %s anew"
              .formatted(change.group(1).toLowerCase(Locale.ROOT), change.group(2)));
    }
    if (rehearsal.status() != 0) {
      throw service.needsUp("a dry run of Compose fails for it");
    }
  }
}
