package io.github.dockerdigest.packaging;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.codegen.docgen.manpage.ManPageGenerator;

/** One command's man page, as AsciiDoc. */
final class ManPage {
  private static final String SETTINGS =
      """

      == Settings

      An option that is a setting, such as *--state-dir*, is also a variable (*DOCKER_DIGEST_STATE_DIR*)
      and a key (*state-dir*) in _/etc/docker-digest/config.yaml_.
      A flag overrides the environment, which overrides the file.
      """;

  private ManPage() {}

  static String name(CommandSpec command) {
    return command.qualifiedName("-");
  }

  static String of(CommandSpec command) {
    String examples = examples(command.usageMessage().footer());
    // picocli would set the footer as running text, under no heading.
    command.usageMessage().footer();
    StringWriter page = new StringWriter();
    ManPageGenerator.writeSingleManPage(new PrintWriter(page), command);
    return page + examples + (command.parent() == null ? SETTINGS : "") + seeAlso(command);
  }

  private static String seeAlso(CommandSpec command) {
    return Stream.concat(Stream.ofNullable(command.parent()), Help.commandsOf(command))
        .map(other -> "*" + name(other) + "*(1)")
        .collect(joining(", ", "\n== See also\n\n", "\n"));
  }

  private static String examples(String[] footer) {
    String lines =
        Arrays.stream(footer)
            .dropWhile(line -> !line.startsWith("Example"))
            .skip(1)
            .takeWhile(line -> !line.isEmpty())
            .map(line -> line.formatted().replaceFirst("^ {2}", ""))
            .collect(joining("\n"));
    return lines.isEmpty() ? "" : "\n== Examples\n\n....\n" + lines + "\n....\n";
  }
}
