package io.github.dockerdigest.packaging;

import io.github.dockerdigest.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Writes the completions, and the man pages as AsciiDoc, into the given directory. */
public final class Help {
  private Help() {}

  public static void main(String[] args) throws IOException {
    Path directory = emptied(Path.of(args[0]));
    CommandLine program = Main.describe(List.of());
    CommandSpec root = program.getCommandSpec();
    Files.writeString(directory.resolve("bash"), AutoComplete.bash(root.name(), program));
    Files.writeString(directory.resolve("zsh"), ZshCompletion.of(root));
    for (CommandSpec command : Stream.concat(Stream.of(root), commandsOf(root)).toList()) {
      Files.writeString(directory.resolve(ManPage.name(command) + ".adoc"), ManPage.of(command));
    }
  }

  static Stream<CommandSpec> commandsOf(CommandSpec parent) {
    return parent.subcommands().values().stream()
        .map(CommandLine::getCommandSpec)
        .filter(command -> !command.usageMessage().hidden());
  }

  /** Deletes old output, so that a removed command leaves no man page. */
  private static Path emptied(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(Files.createDirectories(directory))) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    return directory;
  }
}
