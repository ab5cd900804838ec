package io.github.dockerdigest.base;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads lines of bounded length. */
public final class Lines {
  /** A line exceeded the limit. It has been skipped, so reading can continue. */
  public static final class TooLong extends IOException {
    TooLong(int limit) {
      super("a line is longer than " + limit + " bytes");
    }
  }

  private final InputStream input;
  private final int limit;

  public Lines(InputStream input, int limit) {
    this.input = new BufferedInputStream(input);
    this.limit = limit;
  }

  /** Returns the next line without its terminator, or null at the end of the input. */
  public byte @Nullable [] next() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    int next = input.read();
    if (next < 0) {
      return null;
    }
    for (; next >= 0 && next != '\n'; next = input.read()) {
      if (line.size() <= limit) {
        line.write(next);
      }
    }
    if (line.size() > limit) {
      throw new TooLong(limit);
    }
    return line.toByteArray();
  }
}
