package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.Inspection;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Refuses to update a service if running {@code compose up} for it would change more than its
 * image, or would fail.
 */
final class ComposeDrift {
  private static final Pattern RESOURCE_CHANGE =
      Pattern.compile("\\b(Network|Volume) \"?([\\w.-]+)\"? +(?:Creat|Remov)");

  /** Variables that Compose or the agent always sets. */
  private static final Set<String> ALWAYS_SET = Set.of("COMPOSE_PROJECT_NAME", "PWD");

  private final Engine engine;
  private final ComposeModel model;
  private final ComposeService service;
  private final ComposeFiles files;
  private final List<Inspection> replicas;
  private final Inspection oldest;

  ComposeDrift(Engine engine, ComposeModel model, List<Inspection> replicas) {
    this.engine = engine;
    this.model = model;
    this.service = model.service();
    this.files = new ComposeFiles(service);
    this.replicas = replicas;
    this.oldest = Collections.min(replicas, Comparator.comparing(Inspection::createdAt));
  }

  /** The checks to run before Compose recreates the service. */
  void requireNone() {
    requireSameDefinition();
    requireSameConfigsAndSecrets();
    requireSameResources();
  }

  /** The checks to run before Compose stops and starts the service to run its hooks. */
  void requireSameHooks() {
    List<String> unknown = unknownVariables(false);
    if (!(unknown.isEmpty() && files.areUnchangedSince(oldest.createdAt())) && !hasSameHash()) {
      throw drifted(unknown);
    }
    requireSameResources();
  }

  /**
   * An equal config hash proves that the definition is unchanged. Another version of Compose can
   * compute another hash; files that are older than the container then count as proof. That is
   * valid only on Podman: on Docker, the agent may have recreated the container without deploying
   * an earlier edit.
   */
  void requireSameDefinition() {
    List<String> unknown = unknownVariables(true);
    boolean unedited =
        engine.info().store() == EngineInfo.Store.PODMAN
            && unknown.isEmpty()
            && files.areUnchangedSince(oldest.createdAt())
            && replicas.stream().allMatch(model.definition()::hasEnvironmentOf);
    if (!unedited && !hasSameHash()) {
      throw drifted(unknown);
    }
  }

  private boolean hasSameHash() {
    String hash = oldest.container().label(ComposeService.HASH);
    return replicas.stream()
            .allMatch(each -> each.container().label(ComposeService.HASH).equals(hash))
        && model.hasHash(hash, model.definition().references(oldest, engine.containers()));
  }

  /** The variables that may have had a value from the user's shell. */
  private List<String> unknownVariables(boolean recreate) {
    Set<String> fromFiles = files.variablesUnchangedSince(oldest.createdAt());
    return model.uninterpolated().variables(recreate).stream()
        .filter(
            name ->
                !model.shell().variables().containsKey(name)
                    && !fromFiles.contains(name)
                    && !ALWAYS_SET.contains(name))
        .toList();
  }

  private AgentException drifted(List<String> unknown) {
    return unknown.isEmpty() || !files.areUnchangedSince(oldest.createdAt())
        ? service.needsUp(
            "its Compose files were edited after it was created, so more than its image could"
                + " change")
        : missing(unknown);
  }

  /**
   * The config hash omits configs and secrets, and Compose writes them only after it removes the
   * old container.
   */
  private void requireSameConfigsAndSecrets() {
    Map<String, String> templates = model.uninterpolated().generatedFiles();
    model
        .definition()
        .generatedFiles()
        .forEach(
            (path, content) -> {
              List<String> unknown = new ArrayList<>(unknownVariables(true));
              unknown.retainAll(ComposeVariables.namesIn(templates.getOrDefault(path, "")));
              if (!unknown.isEmpty()) {
                throw missing(unknown);
              }
              boolean fromVariable = !ComposeVariables.namesIn(content).isEmpty();
              if (!fromVariable
                  && !files.areUnchangedSince(oldest.createdAt())
                  && !engine
                      .files()
                      .text(oldest, path)
                      .equals(Optional.of(content.replace("$$", "$")))) {
                throw Refusals.of(
                    service,
                    "the content of its config %s was edited, and would be deployed"
                        .formatted(Text.quoted(path)),
                    "run `docker compose up --detach --force-recreate %s` first"
                        .formatted(Text.printable(service.name())));
              }
            });
    for (String file : model.definition().sourceFiles()) {
      if (Files.notExists(service.resolve(file))) {
        throw Refusals.of(service, Text.quoted(file) + " is missing", "restore it");
      }
    }
  }

  /** The config hash covers the names of networks and volumes, but not their settings. */
  private void requireSameResources() {
    Subprocess.Result dryRun =
        model.query(
            ComposeModel.join(List.of("--dry-run"), service.up(replicas.size(), false, false)));
    Matcher change = RESOURCE_CHANGE.matcher(dryRun.stdout() + dryRun.stderr());
    if (change.find()) {
      throw service.needsUp(
          "Compose would also create or recreate %s %s"
              .formatted(change.group(1).toLowerCase(Locale.ROOT), change.group(2)));
    }
    if (dryRun.status() != 0) {
      throw model.unset().isEmpty()
          ? service.needsUp("a dry run of Compose fails for it")
          : missing(model.unset());
    }
  }

  private AgentException missing(List<String> variables) {
    return Refusals.of(
        service,
        "its files use %s, and its container does not show the value"
            .formatted(Text.printable(String.join(", ", variables))),
        "put the value in %s, and run `docker compose up --detach --force-recreate`"
            .formatted(Text.printable(service.resolve(".env").toString())));
  }
}
