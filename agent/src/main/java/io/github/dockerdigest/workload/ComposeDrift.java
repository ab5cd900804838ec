package io.github.dockerdigest.workload;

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

/** Refuses a service for which Compose would deploy more than an image, or could not finish. */
final class ComposeDrift {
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

  /** {@code proxies} are the variables that Compose would add to each container. */
  void requireNone(List<Inspection> replicas, Map<String, String> proxies) {
    requireSameDefinition(replicas);
    requireVariablesOfFiles();
    if (!model.definition().ofSources("content").isEmpty() && !model.isOlderThan(replicas.get(0))) {
      throw Refusals.of(
          service,
          "the content of a config may have been edited, and would be deployed",
          "run `docker compose up --detach --force-recreate "
              + Text.printable(service.name())
              + "` first");
    }
    requireSameProxies(replicas.get(0), proxies);
    requireSameResources(replicas.size());
  }

  void requireSameDefinition(List<Inspection> replicas) {
    List<String> hashes =
        replicas.stream()
            .map(each -> each.container().label(ComposeService.HASH))
            .distinct()
            .toList();
    if (hashes.size() == 1
        && model.hashesTo(
            hashes.get(0), model.definition().references(replicas.get(0), containers))) {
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

  /** The hash leaves them out, and the files override them. */
  private void requireSameProxies(Inspection replica, Map<String, String> proxies) {
    List<String> own = model.definition().keys("environment").toList();
    List<String> variables = Json.strings(replica.json().at("/Config/Env"));
    for (Map.Entry<String, String> proxy : proxies.entrySet()) {
      String prefix = proxy.getKey() + "=";
      String has =
          variables.stream().filter(each -> each.startsWith(prefix)).findFirst().orElse(prefix);
      if (!own.contains(proxy.getKey()) && !has.equals(prefix + proxy.getValue())) {
        throw Refusals.of(
            service,
            "Compose would change its " + proxy.getKey() + " to that of the agent's config.json",
            "set it under the service's `environment`, and run `docker compose up --detach`");
      }
    }
  }

  /** Compose writes configs and secrets only once the old container is gone, and hashes neither. */
  private void requireVariablesOfFiles() {
    Set<String> lacking = new TreeSet<>();
    List<String> needed = model.definition().ofSources("environment");
    if (!needed.isEmpty()) {
      Subprocess.Result known = model.ask(List.of("config", "--environment"));
      needed.stream()
          .filter(
              name -> known.status() == 0 && !("\n" + known.stdout()).contains("\n" + name + "="))
          .forEach(lacking::add);
    }
    if (!model.unset().isEmpty() && model.definition().json().has("configs")) {
      String contents = String.join("\n", model.uninterpolated().ofSources("content"));
      model.unset().stream()
          .filter(name -> Pattern.compile("\\$\\{?" + name + "\\b").matcher(contents).find())
          .forEach(lacking::add);
    }
    if (!lacking.isEmpty()) {
      throw ComposeModel.lacking(service, List.copyOf(lacking));
    }
    for (String file : model.definition().ofSources("file")) {
      if (Files.notExists(service.resolve(file))) {
        throw Refusals.of(service, Text.quoted(file) + " is missing", "put it back");
      }
    }
  }

  /** A service's hash covers the names of its networks and volumes, but not what they stand for. */
  void requireSameResources(int replicas) {
    Subprocess.Result rehearsal =
        model.ask(ComposeModel.join(List.of("--dry-run"), service.up(replicas, false, false)));
    Matcher change = RESOURCE_CHANGE.matcher(rehearsal.stdout() + rehearsal.stderr());
    if (change.find()) {
      throw service.needsUp(
          "Compose would also make %s %s anew"
              .formatted(change.group(1).toLowerCase(Locale.ROOT), change.group(2)));
    }
    if (rehearsal.status() != 0) {
      throw model.unset().isEmpty()
          ? service.needsUp("a dry run of Compose fails for it")
          : ComposeModel.lacking(service, model.unset());
    }
  }
}
