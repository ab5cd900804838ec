package io.github.dockerdigest.cli;

/** Colours for a terminal. */
enum Colour {
  RED(31),
  GREEN(32),
  YELLOW(33),
  CYAN(36),
  DIM(2);

  private final int code;

  Colour(int code) {
    this.code = code;
  }

  String on(String text, boolean wanted) {
    return wanted ? "\u001b[" + code + "m" + text + "\u001b[0m" : text;
  }

  /** How many columns {@code text} takes on the screen. */
  static int width(String text) {
    return text.replaceAll("\u001b\\[[0-9]+m", "").length();
  }
}
