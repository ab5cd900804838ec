package io.github.dockerdigest.pin.scan;

import static io.github.dockerdigest.pin.scan.YamlNodes.key;
import static io.github.dockerdigest.pin.scan.YamlNodes.valuesOf;

import io.github.dockerdigest.base.StraySpace;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.YamlErrors;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Finds images in Hiera data, Compose files, Kubernetes manifests and any other YAML. */
final class YamlFinder {
  private static final Pattern CONTAINER =
      Pattern.compile(
          "compose/services/[^/]+|/docker::(?:runs|run_instance::instance)/[^/]+"
              + "|.*/spec/(?:containers|initContainers|ephemeralContainers)/-");
  private static final Pattern COMMENT_START = Pattern.compile("(?<!\\S)#");
  private static final Pattern GLOBAL_REGISTRY = Pattern.compile("(?i)(?:image[_-]?)?registry");

  private final SourceFile source;
  private final Findings findings;
  private final String yaml;
  private final int offset;
  private final Set<Node> visited = new HashSet<>();
  private final BitSet inScalars = new BitSet();
  private final BitSet inQuotes = new BitSet();

  private YamlFinder(SourceFile source, Findings findings, String yaml, int offset) {
    this.source = source;
    this.findings = findings;
    this.yaml = yaml;
    this.offset = offset;
  }

  static void find(SourceFile source, Findings findings) {
    String yaml = YamlNodes.printableAscii(Templates.masked(source.text()));
    listPinsInActions(source, findings, yaml);
    try {
      YamlFinder finder = new YamlFinder(source, findings, yaml, 0);
      YamlNodes.documents(finder.yaml)
          .forEach(root -> finder.walk(root, YamlNodes.isCompose(root) ? "compose" : "", null));
      finder.ignoreComments();
      finder.reportLookalikes();
    } catch (YAMLException | IllegalArgumentException invalid) {
      if (Templates.areIn(source.text())) {
        findByLine(source, findings, yaml);
      } else if (invalid instanceof MarkedYAMLException marked && marked.getProblemMark() != null) {
        explain(source, findings, marked);
      } else {
        findings.unreadable(0, "the file is not valid YAML: " + Text.cause(invalid));
      }
    }
  }

  /**
   * Reports a syntax error. Its likeliest cause is the nearest tab or no-break space before the
   * position of the error.
   */
  private static void explain(SourceFile source, Findings findings, MarkedYAMLException error) {
    String invalid = "the file is not valid YAML: ";
    for (int number = source.lineAt(error.getProblemMark().getIndex()); number > 0; number--) {
      Optional<String> stray = StraySpace.in(source.line(number).text());
      if (stray.isPresent()) {
        findings.unreadable(source.line(number).start(), invalid + stray.get());
        return;
      }
    }
    findings.unreadable(YamlErrors.mark(error).getIndex(), invalid + YamlErrors.cause(error));
  }

  /** The parser sees a line with only template code as blank, so its digests are reported here. */
  private static void listPinsInActions(SourceFile source, Findings findings, String yaml) {
    if (Templates.areIn(source.text())) {
      source
          .lines()
          .filter(line -> yaml.substring(line.start(), line.end()).isBlank())
          .forEach(findings::freeText);
    }
  }

  /** Parses each line separately, for a template that is valid YAML only after rendering. */
  private static void findByLine(SourceFile source, Findings findings, String yaml) {
    findings.keepUnpinned("the template around it cannot be read; write the first digest by hand");
    findings.separateDigests(
        "the template around it cannot be read; write name:tag@digest as one value");
    for (Span line : source.lines().toList()) {
      YamlFinder finder =
          new YamlFinder(source, findings, yaml.substring(line.start(), line.end()), line.start());
      try {
        YamlNodes.documents(finder.yaml).forEach(root -> finder.walk(root, "", null));
        finder.ignoreComments();
      } catch (YAMLException | IllegalArgumentException notAlone) {
        findings.text(line);
      }
    }
  }

  private void walk(Node node, String path, @Nullable RegistryKeys outer) {
    if (node instanceof ScalarNode scalar) {
      inScalars.set(scalar.getStartMark().getIndex(), scalar.getEndMark().getIndex());
      if (!scalar.isPlain()) {
        inQuotes.set(scalar.getStartMark().getIndex() + 1, scalar.getEndMark().getIndex());
      }
      findings.text(span(scalar));
    } else if (node instanceof SequenceNode list && visited.add(list)) {
      list.getValue().forEach(item -> walk(item, path + "/-", outer));
    } else if (node instanceof MappingNode mapping) {
      RegistryKeys registries = new RegistryKeys(outer);
      globalRegistry(mapping).ifPresent(registries::setGlobal);
      read(fields(mapping, registries), path);
      if (visited.add(mapping)) {
        mapping.getValue().forEach(entry -> walk(entry, path, registries));
      }
    }
  }

  private void walk(NodeTuple entry, String path, RegistryKeys outer) {
    walk(entry.getKeyNode(), path, outer);
    if (hasImagesAsKeys(path) && entry.getKeyNode() instanceof ScalarNode title) {
      fields(entry.getValueNode(), new RegistryKeys(null)).readTitled(span(title));
    }
    walk(entry.getValueNode(), path + "/" + key(entry).replace('/', ' '), outer);
  }

  private void ignoreComments() {
    for (Matcher hash = COMMENT_START.matcher(yaml); hash.find(); ) {
      if (!inScalars.get(hash.start())) {
        int start = offset + hash.start();
        findings.ignore(start, source.line(source.lineAt(start)).end());
      }
    }
  }

  /**
   * Reports characters that only look like a space. A no-break space can turn a key into part of a
   * value, so a registry key would be missed.
   */
  private void reportLookalikes() {
    if (!yaml.equals(source.text())) {
      source
          .lines()
          .filter(line -> !inQuotes.get(line.start()))
          .forEach(
              line ->
                  StraySpace.lookalikeIn(line.text())
                      .ifPresent(why -> findings.unreadable(line.start(), why)));
    }
  }

  private Optional<Span> globalRegistry(MappingNode mapping) {
    return valuesOf(mapping, "global"::equals)
        .flatMap(global -> Stream.concat(Stream.of(global), valuesOf(global, "image"::equals)))
        .flatMap(node -> valuesOf(node, GLOBAL_REGISTRY.asMatchPredicate()))
        .filter(value -> value instanceof ScalarNode && !value.getTag().equals(Tag.NULL))
        .map(value -> span((ScalarNode) value))
        .filter(span -> !span.text().isEmpty())
        .findFirst();
  }

  private static boolean hasImagesAsKeys(String path) {
    return ImageFields.isTitledByImage(path.substring(path.lastIndexOf('/') + 1));
  }

  private static void read(ImageFields fields, String path) {
    String parent = path.substring(0, Math.max(0, path.lastIndexOf('/')));
    if (CONTAINER.matcher(path).matches()) {
      fields.readContainer();
    } else if ((path.endsWith("image") || path.endsWith("Image")) && !hasImagesAsKeys(parent)) {
      fields.readParts();
    } else if (path.equals("/images/-")) {
      fields.readOverride();
    } else {
      fields.readAny();
    }
  }

  private ImageFields fields(Node mapping, RegistryKeys registries) {
    ImageFields fields = new ImageFields(findings, registries);
    YamlNodes.entries(mapping).forEach(entry -> add(fields, key(entry), entry.getValueNode()));
    return fields;
  }

  private void add(ImageFields fields, String key, Node value) {
    if (!value.getTag().equals(Tag.NULL)) {
      Span text =
          value instanceof ScalarNode scalar && value.getTag().equals(Tag.STR)
              ? span(scalar)
              : null;
      if (text != null && ((ScalarNode) value).isPlain()) {
        findings.parts().markUnquoted(text);
      }
      // A value with an anchor may be reused for something else, such as a host name.
      fields.add(key, text, value.getAnchor() == null);
    }
  }

  /**
   * Returns the value without its anchor and quotes, or the whole scalar if it has escapes or is
   * folded.
   */
  private Span span(ScalarNode scalar) {
    int start = scalar.getStartMark().getIndex();
    String written = yaml.substring(start, scalar.getEndMark().getIndex());
    String value = scalar.getValue().strip();
    Span whole = Span.in(source.text(), offset + start, offset + start + written.length());
    boolean quoted =
        scalar.getScalarStyle() == ScalarStyle.SINGLE_QUOTED
            || scalar.getScalarStyle() == ScalarStyle.DOUBLE_QUOTED;
    int end = written.substring(0, written.length() - (quoted ? 1 : 0)).stripTrailing().length();
    int at = end - value.length();
    return written.startsWith(value, at) ? whole.part(at, end) : whole;
  }
}
