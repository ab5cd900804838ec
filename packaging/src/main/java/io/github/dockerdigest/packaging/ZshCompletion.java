package io.github.dockerdigest.packaging;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.stream.Stream;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Completion for zsh. picocli's own script cannot be autoloaded, and shows no descriptions. */
final class ZshCompletion {
  private static final String SCRIPT =
      """
      #compdef %s

      local context state state_descr line
      local -A opt_args
      local -a commands=(
        %s
      )

      _arguments %s ':command:->command' '*:: :->argument' && return
      case $state:$line[1] in
        command:*) _describe command commands ;;
      %sesac
      """;

  private ZshCompletion() {}

  static String of(CommandSpec root) {
    return SCRIPT.formatted(
        root.name(),
        Help.commandsOf(root).map(ZshCompletion::summary).collect(joining("\n  ")),
        arguments(root),
        Help.commandsOf(root)
            .map(
                each -> "  argument:%s) _arguments %s ;;\n".formatted(each.name(), arguments(each)))
            .collect(joining()));
  }

  private static String summary(CommandSpec command) {
    return quoted(command.name() + ":" + command.usageMessage().description()[0]);
  }

  private static String arguments(CommandSpec command) {
    return Stream.concat(
            command.options().stream()
                .filter(option -> !option.hidden())
                .flatMap(ZshCompletion::spellings),
            command.positionalParameters().stream()
                .map(parameter -> repetition(parameter) + value(parameter)))
        .map(argument -> "\\\n    " + quoted(argument))
        .collect(joining(" "));
  }

  private static Stream<String> spellings(OptionSpec option) {
    String help = "[" + String.join(" ", option.description()).replace("]", "\\]") + "]";
    String rest = option.arity().max() == 0 ? help : "=" + help + value(option);
    return Arrays.stream(option.names()).map(name -> repetition(option) + name + rest);
  }

  private static String repetition(ArgSpec argument) {
    return argument.isMultiValue() ? "*" : "";
  }

  private static String value(ArgSpec argument) {
    String action =
        switch (argument.paramLabel()) {
          case "FILE", "PATH" -> "_files";
          case "DIR" -> "_files -/";
          default -> "()";
        };
    return ":" + argument.paramLabel().replace(":", "\\:") + ":" + action;
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }
}
