package io.github.dockerdigest.pin.scan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds images in a Puppet manifest's resource titles, attributes, hashes, parameters and
 * variables.
 */
final class PuppetFinder {
  /** If one of these tokens follows a value, the value is only the start of an expression. */
  private static final Set<String> AFTER_OPERAND =
      Set.of("(", "[", "?", ".", "+", "==", "!=", "=~", "=>", "=", ":");

  /** The contents of a pair of brackets. {@code type} is the token before them. */
  private final class Block {
    private final String type;
    private final List<Span> strings = new ArrayList<>();
    private List<Span> titles = List.of();
    private ImageFields fields = new ImageFields(findings, new RegistryKeys(null));

    Block(String type) {
      this.type = type.replaceFirst("^::", "").toLowerCase(Locale.ROOT);
    }

    void endBody() {
      if (type.equals("docker::run")) {
        fields.readContainer();
      } else if (ImageFields.isTitledByImage(type) && !titles.isEmpty()) {
        titles.forEach(fields::readTitled);
      } else {
        fields.readAny();
      }
      titles = List.of();
      fields = new ImageFields(findings, new RegistryKeys(null));
    }
  }

  private final Findings findings;
  private final List<Span> tokens;
  private final Deque<Block> open = new ArrayDeque<>();
  private List<Span> lastArray = List.of();

  private PuppetFinder(SourceFile source, Findings findings) {
    this.findings = findings;
    this.tokens = PuppetLexer.of(source, findings);
  }

  static void find(SourceFile source, Findings findings) {
    PuppetFinder finder = new PuppetFinder(source, findings);
    finder.open.push(finder.new Block(""));
    IntStream.range(0, finder.tokens.size()).forEach(finder::read);
    finder.open.forEach(Block::endBody);
  }

  private void read(int index) {
    Block block = open.getFirst();
    switch (text(index)) {
      case "{" -> open.push(new Block(text(index - 1)));
      case "(", "[" -> open.push(new Block(""));
      case "}", ")", "]" -> {
        if (open.size() > 1) {
          open.pop().endBody();
          lastArray = block.strings;
        }
      }
      case ";" -> block.endBody();
      case ":" -> block.titles = titlesBefore(index);
      case "=>", "=" -> field(block.fields, index);
      default -> {
        if (isString(index)) {
          block.strings.add(tokens.get(index).unquoted());
        }
      }
    }
  }

  private List<Span> titlesBefore(int colon) {
    if (text(colon - 1).equals("]")) {
      return lastArray;
    }
    return colon > 0 ? List.of(tokens.get(colon - 1).unquoted()) : List.of();
  }

  private void field(ImageFields fields, int arrow) {
    String value = text(arrow + 1);
    if (arrow == 0 || value.isEmpty() || value.equals("undef")) {
      return;
    }
    String key = tokens.get(arrow - 1).unquoted().text().replace("$", "");
    Span first = tokens.get(arrow + 1);
    if (value.equals("{") || value.equals("[")) {
      fields.add(key, null, false);
    } else if (AFTER_OPERAND.contains(text(arrow + 2))) {
      // Skipped values are printed, and the rest of the line may hold a secret.
      fields.add(key, new Span(first.start(), value + Findings.AND_MORE), true);
    } else {
      fields.add(key, first.unquoted(), isString(arrow + 1));
      if (!isString(arrow + 1)) {
        findings.parts().markUnquoted(first);
      }
    }
  }

  private boolean isString(int index) {
    return text(index).startsWith("'") || text(index).startsWith("\"");
  }

  private String text(int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index).text() : "";
  }
}
