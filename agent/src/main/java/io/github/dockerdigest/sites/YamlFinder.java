package io.github.dockerdigest.sites;

import io.github.dockerdigest.base.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Hiera data, Compose files, Kubernetes manifests and any other YAML. */
final class YamlFinder {
  private static final Pattern CONTAINER =
      Pattern.compile(
          "compose/services/[^/]+|/docker::(?:runs|run_instance::instance)/[^/]+"
              + "|.*/spec/(?:containers|initContainers|ephemeralContainers)/-");
  private static final Pattern COMPOSE_KEY =
      Pattern.compile("version|name|include|services|networks|volumes|configs|secrets|models|x-.*");
  private static final Resolver NULLS_ONLY =
      new Resolver() {
        @Override
        protected void addImplicitResolvers() {
          addImplicitResolver(Tag.NULL, NULL, "~nN\0");
        }
      };

  private final Source source;
  private final Findings findings;
  private final String yaml;
  private final int offset;
  private final Set<Node> visited = new HashSet<>();

  private YamlFinder(Source source, Findings findings, String yaml, int offset) {
    this.source = source;
    this.findings = findings;
    this.yaml = yaml;
    this.offset = offset;
  }

  static void find(Source source, Findings findings) {
    String yaml = printableAscii(Templates.masked(source.text()));
    listPinsInActions(source, findings, yaml);
    try {
      YamlFinder finder = new YamlFinder(source, findings, yaml, 0);
      finder.documents().forEach(root -> finder.walk(root, isCompose(root) ? "compose" : ""));
    } catch (YAMLException invalid) {
      if (Templates.areIn(source.text())) {
        findByLine(source, findings, yaml);
      } else if (invalid instanceof MarkedYAMLException marked && marked.getProblemMark() != null) {
        findings.unreadable(
            marked.getProblemMark().getIndex(),
            "the file is not valid YAML: " + Text.printable(marked.getProblem()));
      } else {
        findings.unreadable(0, "the file is not valid YAML: " + Text.cause(invalid));
      }
    }
  }

  /** A line of nothing but a template's actions is blank to the parser. */
  private static void listPinsInActions(Source source, Findings findings, String yaml) {
    if (Templates.areIn(source.text())) {
      source
          .lines()
          .filter(line -> yaml.substring(line.start(), line.end()).isBlank())
          .forEach(findings::prose);
    }
  }

  /** For a template that is YAML only once it is rendered. A line cannot show what is beside it. */
  private static void findByLine(Source source, Findings findings, String yaml) {
    findings.keepBare("the template around it cannot be read; write the first digest by hand");
    findings.loneDigests(
        "the template around it cannot be read; write name:tag@digest as one value");
    for (Word line : source.lines().toList()) {
      YamlFinder finder =
          new YamlFinder(source, findings, yaml.substring(line.start(), line.end()), line.start());
      try {
        finder.documents().forEach(root -> finder.walk(root, ""));
      } catch (YAMLException notAlone) {
        findings.text(line);
      }
    }
  }

  private List<Node> documents() {
    // Nothing is constructed and no alias is expanded, so tags and aliases can do no harm.
    LoaderOptions options = new LoaderOptions();
    options.setTagInspector(tag -> true);
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    options.setCodePointLimit(Integer.MAX_VALUE);
    options.setNestingDepthLimit(200);
    Composer composer =
        new Composer(new ParserImpl(new StreamReader(yaml), options), NULLS_ONLY, options);
    List<Node> documents = new ArrayList<>();
    while (composer.checkNode()) {
      documents.add(composer.getNode());
    }
    return documents;
  }

  private void walk(Node node, String path) {
    if (node instanceof ScalarNode scalar) {
      findings.text(word(scalar));
    } else if (node instanceof SequenceNode list && visited.add(list)) {
      list.getValue().forEach(item -> walk(item, path + "/-"));
    } else if (node instanceof MappingNode mapping) {
      read(fields(mapping), path);
      if (visited.add(mapping)) {
        mapping.getValue().forEach(entry -> walk(entry, path));
      }
    }
  }

  private void walk(NodeTuple entry, String path) {
    walk(entry.getKeyNode(), path);
    if (Fields.isTitledByImage(path.substring(path.lastIndexOf('/') + 1))
        && entry.getKeyNode() instanceof ScalarNode title) {
      fields(entry.getValueNode()).readTitled(word(title));
    }
    walk(entry.getValueNode(), path + "/" + key(entry).replace('/', ' '));
  }

  private static void read(Fields fields, String path) {
    if (CONTAINER.matcher(path).matches()) {
      fields.readContainer();
    } else if (path.endsWith("image") || path.endsWith("Image")) {
      fields.readParts();
    } else if (path.equals("/images/-")) {
      fields.readOverride();
    } else {
      fields.readAny();
    }
  }

  /** With the keys that {@code <<} merges in. */
  private Fields fields(Node start) {
    Fields fields = new Fields(findings);
    Set<String> overridden = new HashSet<>();
    Set<Node> merged = new HashSet<>();
    Deque<Node> pending = new ArrayDeque<>(List.of(start));
    while (!pending.isEmpty()) {
      Node node = pending.poll();
      if (node instanceof SequenceNode list && merged.add(list)) {
        pending.addAll(list.getValue());
      } else if (node instanceof MappingNode mapping && merged.add(mapping)) {
        for (NodeTuple entry : mapping.getValue()) {
          if (key(entry).equals("<<")) {
            pending.add(entry.getValueNode());
          } else if (!overridden.contains(key(entry))) {
            add(fields, key(entry), entry.getValueNode());
          }
        }
        mapping.getValue().forEach(entry -> overridden.add(key(entry)));
      }
    }
    return fields;
  }

  private void add(Fields fields, String key, Node value) {
    if (!value.getTag().equals(Tag.NULL)) {
      Word text =
          value instanceof ScalarNode scalar && value.getTag().equals(Tag.STR)
              ? word(scalar)
              : null;
      // An anchored name may also serve as a host name, say.
      fields.add(key, text, value.getAnchor() == null);
    }
  }

  /** The value without anchor and quotes; all that is written, where escapes or folds change it. */
  private Word word(ScalarNode scalar) {
    int start = scalar.getStartMark().getIndex();
    String written = yaml.substring(start, scalar.getEndMark().getIndex());
    String value = scalar.getValue().strip();
    Word whole = Word.in(source.text(), offset + start, offset + start + written.length());
    int at = written.lastIndexOf(value);
    return at < 0 ? whole : whole.part(at, at + value.length());
  }

  private static String key(NodeTuple entry) {
    return entry.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
  }

  private static boolean isCompose(Node root) {
    return root instanceof MappingNode mapping
        && mapping.getValue().stream().allMatch(entry -> COMPOSE_KEY.matcher(key(entry)).matches());
  }

  /** SnakeYAML counts code points, and refuses tabs and characters that other parsers take. */
  private static String printableAscii(String text) {
    char[] characters = text.toCharArray();
    for (int i = 0; i < characters.length; i++) {
      char here = characters[i];
      if (here == '\t' || here == '\ufeff') {
        characters[i] = ' ';
      } else if (here > '~' || (here < ' ' && here != '\n' && here != '\r')) {
        characters[i] = 'x';
      }
    }
    return new String(characters);
  }
}
