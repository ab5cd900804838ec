package io.github.dockerdigest.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Random;

/** Random changes to an input, reproducible from a seed. */
final class Mutations {
  private static final int STRETCHED_SIZE = 64 << 10;
  private static final String AWKWARD = "\0\t\r\n \"'\\/:@,;=#$%&*-.09Az[]{}<>|!\u001b\u0085\u00ff";

  private Mutations() {}

  static byte[] damaged(byte[] input, Random random) {
    StringBuilder bytes = new StringBuilder(new String(input, ISO_8859_1));
    for (int left = random.nextInt(3); left >= 0; left--) {
      int from = random.nextInt(bytes.length() + 1);
      int to = Math.min(bytes.length(), from + 1 + random.nextInt(8));
      switch (random.nextInt(3)) {
        case 0 -> bytes.delete(from, to);
        case 1 -> bytes.insert(random.nextInt(bytes.length() + 1), bytes.substring(from, to));
        default -> bytes.insert(from, AWKWARD.charAt(random.nextInt(AWKWARD.length())));
      }
    }
    return bytes.toString().getBytes(ISO_8859_1);
  }

  /** With one piece repeated many times, which shows deep recursion and quadratic work. */
  static byte[] stretched(byte[] input, Random random) {
    if (input.length == 0) {
      return input;
    }
    StringBuilder bytes = new StringBuilder(new String(input, ISO_8859_1));
    int from = random.nextInt(input.length);
    int to = Math.min(input.length, from + 1 + random.nextInt(1 << random.nextInt(6)));
    bytes.insert(from, bytes.substring(from, to).repeat(STRETCHED_SIZE / (to - from)));
    return bytes.toString().getBytes(ISO_8859_1);
  }
}
