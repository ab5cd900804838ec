package io.github.dockerdigest.pin.scan;

/** A piece of a file's text, and its offset. */
public record Span(int start, String text) {
  static Span in(String source, int start, int end) {
    return new Span(start, source.substring(start, end));
  }

  int end() {
    return start + text.length();
  }

  Span part(int from, int to) {
    return new Span(start + from, text.substring(from, to));
  }

  Span from(int index) {
    return part(index, text.length());
  }

  Span unquoted() {
    boolean quoted =
        text.length() > 1
            && (text.startsWith("\"") || text.startsWith("'"))
            && text.endsWith(text.substring(0, 1));
    return quoted ? part(1, text.length() - 1) : this;
  }
}
