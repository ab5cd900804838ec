package io.github.dockerdigest.workload;

import java.util.List;
import java.util.stream.Stream;

/**
 * The result of one run of a probe or a health check.
 *
 * @param summary a few words for a message, such as "HTTP 500"
 * @param output the answer, which can hold secrets
 */
public record ProbeResult(Kind kind, String summary, List<String> output) {
  static final ProbeResult PASSED = new ProbeResult(Kind.PASSED, "", List.of());

  /** How it ended. */
  public enum Kind {
    PASSED,
    FAILED,
    /** It could not be run, which says nothing about the container. */
    UNKNOWN
  }

  static ProbeResult failed(String summary, List<String> output) {
    return new ProbeResult(Kind.FAILED, summary, output);
  }

  static ProbeResult unknown(String why) {
    return new ProbeResult(Kind.UNKNOWN, why, List.of());
  }

  public boolean hasFailed() {
    return kind == Kind.FAILED;
  }

  /** The answer as log lines, marked with what gave it, such as {@code probe}. */
  public List<String> lines(String source) {
    return Stream.concat(Stream.of(summary).filter(any -> hasFailed()), output.stream())
        .map(line -> source + ": " + line)
        .toList();
  }
}
