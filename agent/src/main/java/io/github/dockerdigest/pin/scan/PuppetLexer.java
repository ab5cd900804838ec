package io.github.dockerdigest.pin.scan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tokenises a Puppet manifest just enough to tell code from comments, strings and regular
 * expressions.
 */
final class PuppetLexer {
  private static final Pattern TOKEN =
      Pattern.compile("\\$?(?:::)?\\w++(?:::\\w++)*+|=>|[=!]~|[=!<>]=|\\S");
  private static final Pattern HEREDOC =
      Pattern.compile("@\\(\\s*\"?([^\":/)\\r\\n]+)[^)\\r\\n]*\\)");
  private static final Pattern REGEX = Pattern.compile("/(?:[^/\\\\\\r\\n]++|\\\\.)*+/");
  private static final Set<String> BEFORE_REGEX =
      Set.of("=~", "!~", "=", "=>", "node", "if", "and", "or", "{", "}", "[", "(", ",");

  private final SourceFile source;
  private final String text;
  private final Findings findings;
  private final List<Span> tokens = new ArrayList<>();
  private final Deque<String> heredocs = new ArrayDeque<>();
  private final Matcher matcher;
  private int at;

  private PuppetLexer(SourceFile source, Findings findings) {
    this.source = source;
    this.text = source.text();
    this.findings = findings;
    this.matcher = TOKEN.matcher(text);
  }

  /**
   * String tokens include their quotes. The text of strings and heredocs is also passed to {@code
   * findings}.
   */
  static List<Span> of(SourceFile source, Findings findings) {
    PuppetLexer lexer = new PuppetLexer(source, findings);
    while (lexer.at < lexer.text.length()) {
      lexer.step();
    }
    return lexer.tokens;
  }

  private void step() {
    char here = text.charAt(at);
    if ((here == '\n' || here == '\r') && !heredocs.isEmpty()) {
      skipHeredoc(heredocs.poll());
    } else if (Character.isWhitespace(here)) {
      at++;
    } else if (here == '#') {
      skipComment(source.line(source.lineAt(at)).end());
    } else if (text.startsWith("/*", at)) {
      int end = text.indexOf("*/", at + 2);
      skipComment(end < 0 ? text.length() : end + 2);
    } else if (here == '\'' || here == '"') {
      string(here);
    } else if (here == '@' && lookingAt(HEREDOC)) {
      heredocs.add(matcher.group(1).strip());
      take(matcher.end());
    } else if ((here == '/' && mayStartRegex() && lookingAt(REGEX)) || lookingAt(TOKEN)) {
      take(matcher.end());
    } else {
      at++;
    }
  }

  private void skipComment(int end) {
    findings.ignore(at, end);
    at = end;
  }

  private void string(char quote) {
    int interpolations = 0;
    for (int i = at + 1; i < text.length(); i++) {
      char here = text.charAt(i);
      if (here == '\\') {
        i++;
      } else if (quote == '"' && here == '{' && (interpolations > 0 || text.charAt(i - 1) == '$')) {
        interpolations += text.startsWith("\\$", i - 2) ? 0 : 1;
      } else if (here == '}' && interpolations > 0) {
        interpolations--;
      } else if (here == quote && interpolations == 0) {
        findings.text(take(i + 1).unquoted());
        return;
      }
    }
    findings.unreadable(at, "a string in the manifest is not closed");
    at = text.length();
  }

  private void skipHeredoc(String tag) {
    Pattern end = Pattern.compile("\\s*\\|?\\s*-?\\s*" + Pattern.quote(tag) + "\\s*");
    int first = at;
    for (int number = source.lineAt(at) + 1; number <= source.lineCount(); number++) {
      Span line = source.line(number);
      at = line.end();
      if (end.matcher(line.text()).matches()) {
        break;
      }
    }
    findings.text(Span.in(text, first, at));
  }

  private boolean mayStartRegex() {
    return tokens.isEmpty() || BEFORE_REGEX.contains(tokens.get(tokens.size() - 1).text());
  }

  private boolean lookingAt(Pattern pattern) {
    return matcher.usePattern(pattern).region(at, text.length()).lookingAt();
  }

  private Span take(int end) {
    Span token = Span.in(text, at, end);
    tokens.add(token);
    at = end;
    return token;
  }
}
