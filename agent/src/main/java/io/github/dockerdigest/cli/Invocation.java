package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.Environment;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Clock;

/**
 * All that one run of the command line takes from its process.
 *
 * @param terminal whether a person is watching, who gets colour and progress
 */
public record Invocation(
    Environment environment,
    Clock clock,
    InputStream in,
    PrintStream out,
    PrintStream err,
    boolean terminal) {

  Invocation with(Environment other) {
    return new Invocation(other, clock, in, out, err, terminal);
  }
}
