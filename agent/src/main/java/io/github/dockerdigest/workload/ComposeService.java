package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A Compose service and the options that it was started with, read from its containers' labels.
 *
 * @param underscores whether its containers are named as with {@code --compatibility}
 */
record ComposeService(
    String project,
    String name,
    String directory,
    List<String> files,
    List<String> envFiles,
    boolean underscores) {
  static final String HASH = "com.docker.compose.config-hash";
  static final String NUMBER = "com.docker.compose.container-number";
  static final String SERVICE = "com.docker.compose.service";
  private static final String PROJECT = "com.docker.compose.project";

  /** Empty for a one-off container of {@code compose run}, which is not a replica. */
  static Optional<ComposeService> of(Container container) {
    String project = container.label(PROJECT);
    String name = container.label(SERVICE);
    if (project.isEmpty()
        || name.isEmpty()
        || container.label(HASH).isEmpty()
        || isOneOff(container)) {
      return Optional.empty();
    }
    return Optional.of(
        new ComposeService(
            project,
            name,
            container.label(PROJECT + ".working_dir"),
            paths(container.label(PROJECT + ".config_files")),
            paths(container.label(PROJECT + ".environment_file")),
            container.name().startsWith(project + "_" + name + "_")));
  }

  static boolean isOneOff(Container container) {
    return container.label("com.docker.compose.oneoff").equalsIgnoreCase("true");
  }

  boolean includes(Container container) {
    return of(container)
        .filter(other -> other.project.equals(project) && other.name.equals(name))
        .isPresent();
  }

  /** The service's current containers, sorted by name. */
  List<Inspection> replicas(Containers containers) {
    return containers.withLabels(List.of(PROJECT + "=" + project, SERVICE + "=" + name)).stream()
        .filter(each -> includes(each.container()))
        .toList();
  }

  /** Compose takes the directory of the first file as the project's. */
  ComposeService withFiles(List<String> others) {
    boolean moved = !others.isEmpty() && !files.contains(others.get(0));
    String home = moved ? Path.of(others.get(0)).resolveSibling("").toString() : directory;
    return new ComposeService(project, name, home, others, envFiles, underscores);
  }

  ComposeService sibling(String service) {
    return new ComposeService(project, service, directory, files, envFiles, underscores);
  }

  /** Old versions of Compose label a container with a relative path. */
  Path resolve(String file) {
    return Path.of(directory).resolve(file);
  }

  /** The options that select this project. */
  List<String> options() {
    List<String> options = new ArrayList<>();
    options.add("--project-name=" + project);
    options.add("--project-directory=" + directory);
    files.forEach(file -> options.add("--file=" + resolve(file)));
    envFiles.forEach(file -> options.add("--env-file=" + resolve(file)));
    if (underscores) {
      options.add("--compatibility");
    }
    return options;
  }

  /** The command that deploys only this service, from the local image, at its current scale. */
  List<String> up(int replicas, boolean recreate, boolean start) {
    return List.of(
        "up",
        "--no-deps",
        "--no-build",
        "--pull=never",
        "--scale=" + name + "=" + replicas,
        recreate ? "--force-recreate" : "--no-recreate",
        start ? "--detach" : "--no-start",
        "--",
        name);
  }

  /** The refusal for a service that differs from its files. */
  AgentException needsUp(String why) {
    return Refusals.of(
        this,
        why,
        "as the user who started it, run `docker compose up --detach` in %s first"
            .formatted(Text.printable(directory)));
  }

  @Override
  public String toString() {
    return Text.printable("service " + name + " of Compose project " + project);
  }

  /** A path can contain a comma, so a list of absolute paths is split only before a slash. */
  private static List<String> paths(String label) {
    return label.isEmpty()
        ? List.of()
        : List.of(label.split(label.startsWith("/") ? ",(?=/)" : ",", -1));
  }
}
