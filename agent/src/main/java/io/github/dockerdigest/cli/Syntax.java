package io.github.dockerdigest.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * Declares what a command takes, in the order of its help. Each method gives the value, which is
 * there once the command line has been parsed.
 *
 * <p>picocli's annotations would do the same, but Java generates a class for each of them at every
 * start.
 */
final class Syntax {
  private final CommandSpec spec;

  Syntax(CommandSpec spec) {
    this.spec = spec;
  }

  Supplier<Boolean> toggle(String name, String help) {
    OptionSpec.Builder option = OptionSpec.builder(name).type(boolean.class).initialValue(false);
    return add(option.description(help).build())::getValue;
  }

  Supplier<Optional<Path>> file(String name, String help) {
    OptionSpec.Builder option = OptionSpec.builder(name).type(Path.class).paramLabel("FILE");
    return optional(add(option.description(help).build()));
  }

  Supplier<List<String>> repeatable(String name, String label, String help) {
    OptionSpec.Builder option =
        OptionSpec.builder(name).type(List.class).auxiliaryTypes(String.class).paramLabel(label);
    return list(add(option.description(help).build()));
  }

  Supplier<String> one(String label, String help) {
    return add(next(label, help).arity("1").required(true).build())::getValue;
  }

  Supplier<Optional<String>> atMostOne(String label, String help) {
    return optional(add(next(label, help).arity("0..1").build()));
  }

  Supplier<List<String>> any(String label, String help) {
    return list(add(rest(label, String.class, help).arity("0..1").build()));
  }

  <T> Supplier<List<T>> atLeastOne(String label, Class<T> type, String help) {
    return list(add(rest(label, type, help).arity("1..*").required(true).build()));
  }

  private PositionalParamSpec.Builder next(String label, String help) {
    return PositionalParamSpec.builder()
        .index(String.valueOf(spec.positionalParameters().size()))
        .type(String.class)
        .paramLabel(label)
        .description(help);
  }

  private static PositionalParamSpec.Builder rest(String label, Class<?> type, String help) {
    return PositionalParamSpec.builder()
        .index("0..*")
        .type(List.class)
        .auxiliaryTypes(type)
        .paramLabel(label)
        .description(help);
  }

  private ArgSpec add(ArgSpec argument) {
    spec.add(argument);
    return argument;
  }

  private static <T> Supplier<Optional<T>> optional(ArgSpec argument) {
    return () -> Optional.ofNullable(argument.getValue());
  }

  private static <T> Supplier<List<T>> list(ArgSpec argument) {
    return () -> Optional.<List<T>>ofNullable(argument.getValue()).orElse(List.of());
  }
}
