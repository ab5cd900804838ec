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
 *
 * @param written the value of {@code image}; empty if there is none
 * @param built whether Compose builds the image
 * @param neverPulled whether it has {@code pull_policy: never}
 */
public record ComposeService(
    SourceFile file, String name, Span written, boolean built, boolean neverPulled) {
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
          .map(entry -> of(source, entry))
          .toList();
    } catch (YAMLException | IllegalArgumentException reportedByTheFinder) {
      return List.of();
    }
  }

  public Optional<Reference> image() {
    return Reference.tryParse(WrittenReference.withDefault(written.text()));
  }

  private static Span scalar(NodeTuple service, String key) {
    return valuesOf(service.getValueNode(), key::equals)
        .filter(ScalarNode.class::isInstance)
        .findFirst()
        .map(node -> new Span(node.getStartMark().getIndex(), ((ScalarNode) node).getValue()))
        .orElse(new Span(0, ""));
  }

  private static ComposeService of(SourceFile file, NodeTuple entry) {
    return new ComposeService(
        file,
        YamlNodes.key(entry),
        scalar(entry, "image"),
        valuesOf(entry.getValueNode(), "build"::equals).findAny().isPresent(),
        scalar(entry, "pull_policy").text().equals("never"));
  }
}
