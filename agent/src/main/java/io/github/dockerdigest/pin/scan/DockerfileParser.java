package io.github.dockerdigest.pin.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a Dockerfile into instructions, and those into words, as BuildKit does. */
final class DockerfileParser {
  private static final Pattern DIRECTIVE = Pattern.compile("\\s*#\\s*(\\w+)\\s*=\\s*(\\S+)\\s*");
  private static final Pattern WORD = Pattern.compile("\\S+");
  private static final Pattern HEREDOC = Pattern.compile("[0-9]*<<-?[\"']?([\\w.-]+)[\"']?");
  private static final Set<String> WITH_HEREDOCS = Set.of("RUN", "COPY", "ADD", "ONBUILD");

  private final SourceFile source;
  private final Findings findings;
  private final String masked;
  private String escape = "\\";
  private int next = 1;

  private DockerfileParser(SourceFile source, Findings findings) {
    this.source = source;
    this.findings = findings;
    this.masked = Templates.masked(source.text());
  }

  /**
   * Returns the words of each instruction. The {@code syntax} directive and heredoc bodies are
   * passed to {@code findings} as text.
   */
  static List<List<Span>> of(SourceFile source, Findings findings) {
    DockerfileParser reader = new DockerfileParser(source, findings);
    reader.readDirectives();
    List<List<Span>> all = new ArrayList<>();
    for (List<Span> words = reader.read(); !words.isEmpty(); words = reader.read()) {
      all.add(words);
      if (WITH_HEREDOCS.contains(words.get(0).text().toUpperCase(Locale.ROOT))) {
        words.forEach(reader::skipHeredoc);
      }
    }
    return all;
  }

  private void readDirectives() {
    for (; next <= source.lineCount(); next++) {
      Span line = source.line(next);
      Matcher directive = DIRECTIVE.matcher(line.text());
      if (!directive.matches()) {
        return;
      }
      if (directive.group(1).equalsIgnoreCase("escape")) {
        escape = directive.group(2);
      } else if (directive.group(1).equalsIgnoreCase("syntax")) {
        findings.text(line.part(directive.start(2), directive.end(2)));
      }
    }
  }

  /**
   * A word that continues on the next line includes the line break, so it never parses as an image
   * name.
   */
  private List<Span> read() {
    List<Span> words = new ArrayList<>();
    boolean midWord = false;
    while (next <= source.lineCount()) {
      Span line = source.line(next++);
      String code = masked.substring(line.start(), line.end()).stripTrailing();
      if (code.stripLeading().startsWith("#")) {
        findings.ignore(line.start(), line.end());
        continue;
      }
      if (code.isEmpty()) {
        continue;
      }
      boolean continues = code.endsWith(escape);
      code = continues ? code.substring(0, code.length() - escape.length()) : code;
      for (Matcher word = WORD.matcher(code); word.find(); ) {
        int start =
            midWord && word.start() == 0
                ? words.remove(words.size() - 1).start()
                : line.start() + word.start();
        words.add(Span.in(source.text(), start, line.start() + word.end()));
      }
      if (!continues && !words.isEmpty()) {
        break;
      }
      midWord =
          !words.isEmpty() && words.get(words.size() - 1).end() == line.start() + code.length();
    }
    return words;
  }

  private void skipHeredoc(Span word) {
    Matcher heredoc = HEREDOC.matcher(word.text());
    if (!heredoc.matches()) {
      return;
    }
    // If no line ends the heredoc, "<<" was a shift operator or quoted text.
    for (int end = next; end <= source.lineCount(); end++) {
      if (source.line(end).text().strip().equals(heredoc.group(1))) {
        findings.text(Span.in(source.text(), source.line(next).start(), source.line(end).end()));
        next = end + 1;
        return;
      }
    }
  }
}
