package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.Environment;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Clock;

/**
 * The parts of the process that a command uses, such as its environment and standard streams.
 *
 * @param terminal whether the output is a terminal, which enables colour and progress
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
