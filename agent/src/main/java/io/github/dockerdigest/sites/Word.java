package io.github.dockerdigest.sites;

/** A piece of a file's text, and where it starts. */
public record Word(int start, String text) {
  static Word in(String source, int start, int end) {
    return new Word(start, source.substring(start, end));
  }

  int end() {
    return start + text.length();
  }

  Word part(int from, int to) {
    return new Word(start + from, text.substring(from, to));
  }

  Word from(int index) {
    return part(index, text.length());
  }

  Word unquoted() {
    boolean quoted =
        text.length() > 1
            && (text.startsWith("\"") || text.startsWith("'"))
            && text.endsWith(text.substring(0, 1));
    return quoted ? part(1, text.length() - 1) : this;
  }
}
