package io.github.dockerdigest.sites;

import static io.github.dockerdigest.sites.YamlNodes.valuesOf;

import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Optional;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/** One file's part of a service. Compose merges it with the parts in override files. */
public record ComposeService(String name, Optional<Reference> image, boolean built) {
  /** None for any other file. */
  public static List<ComposeService> in(Source source) {
    if (!source.text().contains("services")) {
      return List.of();
    }
    try {
      return YamlNodes.documents(YamlNodes.printableAscii(Templates.masked(source.text()))).stream()
          .filter(YamlNodes::isCompose)
          .flatMap(root -> valuesOf(root, "services"::equals))
          .flatMap(services -> YamlNodes.entries(services).stream())
          .map(ComposeService::of)
          .toList();
    } catch (YAMLException reportedByTheFinder) {
      return List.of();
    }
  }

  private static ComposeService of(NodeTuple entry) {
    return new ComposeService(
        YamlNodes.key(entry),
        valuesOf(entry.getValueNode(), "image"::equals)
            .filter(ScalarNode.class::isInstance)
            .findFirst()
            .flatMap(image -> Reference.tryParse(((ScalarNode) image).getValue())),
        valuesOf(entry.getValueNode(), "build"::equals).findAny().isPresent());
  }
}
