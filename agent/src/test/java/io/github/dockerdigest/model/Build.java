package io.github.dockerdigest.model;

/** One content of the image. */
record Build(int number, Flaw flaw) {
  enum Flaw {
    NONE,
    EXITS,
    CANNOT_START,
    /** It fails only once the first container has moved. */
    EXITS_IN_THE_SECOND_CONTAINER
  }

  static final Build FIRST = new Build(0, Flaw.NONE);

  boolean good() {
    return flaw == Flaw.NONE;
  }

  @Override
  public String toString() {
    return (good() ? "good" : "bad") + number;
  }
}
