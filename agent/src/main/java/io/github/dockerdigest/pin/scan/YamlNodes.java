package io.github.dockerdigest.pin.scan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Parses YAML into nodes that keep their positions, and looks keys up in them. */
final class YamlNodes {
  private static final Pattern COMPOSE_KEY =
      Pattern.compile("version|name|include|services|networks|volumes|configs|secrets|models|x-.*");
  private static final Resolver NULLS_ONLY =
      new Resolver() {
        @Override
        protected void addImplicitResolvers() {
          addImplicitResolver(Tag.NULL, NULL, "~nN\0");
        }
      };

  private YamlNodes() {}

  static List<Node> documents(String yaml) {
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

  static Stream<Node> valuesOf(Node mapping, Predicate<String> keys) {
    return entries(mapping).stream()
        .filter(entry -> keys.test(key(entry)))
        .map(NodeTuple::getValueNode);
  }

  /** Includes the entries that a merge key adds. See https://yaml.org/type/merge.html */
  static List<NodeTuple> entries(Node start) {
    List<NodeTuple> entries = new ArrayList<>();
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
            entries.add(entry);
          }
        }
        mapping.getValue().forEach(entry -> overridden.add(key(entry)));
      }
    }
    return entries;
  }

  static String key(NodeTuple entry) {
    return entry.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
  }

  static boolean isCompose(Node root) {
    return root instanceof MappingNode mapping
        && mapping.getValue().stream().allMatch(entry -> COMPOSE_KEY.matcher(key(entry)).matches());
  }

  /**
   * Replaces tabs and non-ASCII characters one for one. SnakeYAML counts offsets in code points,
   * and rejects some characters that other parsers accept.
   */
  static String printableAscii(String text) {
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
