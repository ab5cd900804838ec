package io.github.dockerdigest.cli;

import picocli.CommandLine.Option;

/**
 * A command with {@code --detailed-exitcodes}, which distinguishes changes from failures as
 * Puppet's option of that name does.
 */
abstract class DetailedExitCodeCommand extends AgentCommand {
  static final int CHANGES = 2;
  private static final int FAILURES = 4;

  @Option(
      names = "--detailed-exitcodes",
      description = "Exit with 2 for changes, made or pending, 4 for failures and 6 for both.")
  boolean detailedExitCodes;

  final int status(boolean changed, boolean failed) {
    return (failed ? failureStatus() : 0) + (changed && detailedExitCodes ? CHANGES : 0);
  }

  @Override
  final int failureStatus() {
    return detailedExitCodes ? FAILURES : 1;
  }
}
