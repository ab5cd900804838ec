package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * A unit's {@code podman kube play}, as Quadlet writes it for a {@code .kube} file. Whether it
 * pulls at each start is decided by the Kubernetes YAML, and not by the command.
 *
 * @param files the YAML files that the command deploys; none if it reads a URL or standard input
 */
record KubePlay(Systemd.Unit unit, List<Path> files) {
  private static final Pattern COMMAND =
      Pattern.compile("podman\\S* [^;]*?(?:kube play|play kube) ([^;]*)");

  /** Podman before 4.7 pulls every tag by default, and no API call shows that. */
  private static final Pattern PULLS_EVERY_TAG = Pattern.compile("([1-3]\\.|4\\.[0-6]\\.).*");

  static Optional<KubePlay> in(Systemd.Unit unit) {
    return COMMAND
        .matcher(unit.commands())
        .results()
        .findFirst()
        .map(play -> new KubePlay(unit, files(play.group(1), unit.workingDirectory())));
  }

  /**
   * A restart recreates all containers in the files, so a pull of any image would bypass the
   * agent's holds and its rollback.
   */
  void requireNoPull(Object workload, String podmanVersion) {
    if (files.isEmpty()) {
      throw Refusals.of(
          workload,
          unit + " plays no local file, so it may pull whenever it starts",
          "give `podman kube play` the path of a file");
    }
    boolean everyTag = PULLS_EVERY_TAG.matcher(podmanVersion).matches();
    for (Path file : files) {
      for (Map<?, ?> container : containers(workload, file)) {
        if (pulls(container, everyTag)) {
          throw Refusals.of(
              workload,
              "%s pulls %s whenever it starts, so it could not be rolled back"
                  .formatted(unit, Text.printable(String.valueOf(container.get("image")))),
              "set `imagePullPolicy: IfNotPresent` for it in " + Text.printable(file.toString()));
        }
      }
    }
  }

  private static boolean pulls(Map<?, ?> container, boolean everyTag) {
    Optional<Reference> tag =
        Reference.tryParse(String.valueOf(container.get("image")))
            .filter(image -> image.digest() == null);
    return tag.isPresent()
        && ((container.get("imagePullPolicy") instanceof String policy && !policy.isEmpty())
            ? policy.toLowerCase(Locale.ROOT).matches("always|(if)?newer")
            : (everyTag || "latest".equals(tag.get().tag())));
  }

  private List<Map<?, ?>> containers(Object workload, Path file) {
    try {
      Iterable<Object> documents =
          new Yaml(new SafeConstructor(new LoaderOptions()))
              .loadAll(new ByteArrayInputStream(SmallFiles.read(file)));
      return StreamSupport.stream(documents.spliterator(), false)
          .flatMap(KubePlay::containersOf)
          .toList();
    } catch (YAMLException | IllegalArgumentException quotesSecrets) {
      throw Refusals.of(
          workload,
          Text.quoted(file.toString()) + ", which " + unit + " plays, is not valid YAML",
          "correct it");
    }
  }

  /**
   * A Pod lists its containers in its spec, and a Deployment, DaemonSet or Job in its template's
   * spec.
   */
  private static Stream<Map<?, ?>> containersOf(@Nullable Object document) {
    Object template = field(field(document, "spec"), "template");
    Object spec = field(template == null ? document : template, "spec");
    return Stream.of("initContainers", "containers")
        .flatMap(key -> field(spec, key) instanceof List<?> list ? list.stream() : Stream.empty())
        .flatMap(each -> each instanceof Map<?, ?> map ? Stream.of(map) : Stream.empty());
  }

  private static @Nullable Object field(@Nullable Object parent, String key) {
    return parent instanceof Map<?, ?> map ? map.get(key) : null;
  }

  /**
   * The last arguments are the files. systemd prints them unquoted, so a path can look like
   * several.
   */
  private static List<Path> files(String arguments, Path directory) {
    List<String> words = new ArrayList<>(List.of(arguments.strip().split(" +", -1)));
    Collections.reverse(words);
    List<Path> files =
        words.stream()
            .map(directory::resolve)
            .takeWhile(Files::isRegularFile)
            .filter(file -> file.toString().matches(".*\\.ya?ml"))
            .toList();
    Path last = directory.resolve(arguments.strip().replaceFirst("^.* /", "/"));
    return files.isEmpty() && Files.isRegularFile(last) ? List.of(last) : files;
  }
}
