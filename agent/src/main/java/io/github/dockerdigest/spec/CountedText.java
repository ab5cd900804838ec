package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import java.util.function.Supplier;

/**
 * Input for a user's regular expression. It counts the characters that are read, and throws at a
 * limit, to stop catastrophic backtracking.
 */
final class CountedText implements CharSequence {
  private static final int MAX_STEPS = 100_000;

  private final String text;
  private final Supplier<AgentException> tooSlow;
  private int steps;

  CountedText(String text, Supplier<AgentException> tooSlow) {
    this.text = text;
    this.tooSlow = tooSlow;
  }

  @Override
  public char charAt(int index) {
    if (++steps > MAX_STEPS) {
      throw tooSlow.get();
    }
    return text.charAt(index);
  }

  @Override
  public int length() {
    return text.length();
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return text.subSequence(start, end);
  }

  @Override
  public String toString() {
    return text;
  }
}
