package io.github.dockerdigest.pin.scan;

import static io.github.dockerdigest.pin.scan.YamlNodes.valuesOf;

import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Optional;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/**
 * A service as one Compose file defines it. Compose merges it with the override files:
 * https://docs.docker.com/compose/how-tos/multiple-compose-files/merge/
 */
public record ComposeService(String name, Optional<Reference> image, boolean built) {
  /** Empty if this is not a Compose file. */
  public static List<ComposeService> in(SourceFile source) {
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
