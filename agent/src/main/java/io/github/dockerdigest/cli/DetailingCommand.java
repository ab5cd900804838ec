package io.github.dockerdigest.cli;

import java.util.function.Supplier;

/** A command whose exit status can tell changes from failures, as Puppet's does. */
abstract class DetailingCommand extends AgentCommand {
  static final int CHANGES = 2;
  private static final int FAILURES = 4;

  private final Supplier<Boolean> detailedExitCodes =
      syntax.toggle(
          "--detailed-exitcodes",
          "Exit with 2 for changes, made or pending, 4 for failures and 6 for both.");

  DetailingCommand(String summary, String footer) {
    super(summary, footer);
  }

  final int status(boolean changed, boolean failed) {
    return (failed ? failureStatus() : 0) + (changed && detailedExitCodes.get() ? CHANGES : 0);
  }

  @Override
  final int failureStatus() {
    return detailedExitCodes.get() ? FAILURES : 1;
  }
}
