package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** What all commands share: the settings as flags, the wiring and the last word on failures. */
abstract class AgentCommand {
  static final List<Setting<?>> REGISTRY_SETTINGS =
      List.of(
          Setting.TIMEOUT,
          Setting.PLATFORM,
          Setting.ALLOW_INSECURE_REGISTRY,
          Setting.CERTS_DIR,
          Setting.REGISTRY_MIRROR);

  private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this);
  final Syntax syntax = new Syntax(spec);
  private final Supplier<Boolean> json = syntax.toggle("--json", "Print one JSON document.");
  private final Supplier<Optional<Path>> config =
      syntax.file("--config", "The settings file (default: /etc/docker-digest/config.yaml).");

  /** The help has the summary above the options, and the footer, such as examples, below them. */
  AgentCommand(String summary, String footer) {
    spec.usageMessage().description(summary).sortOptions(false).abbreviateSynopsis(true);
    if (!footer.isEmpty()) {
      spec.usageMessage().footer(("\n" + footer).lines().toArray(String[]::new));
    }
  }

  /** Gives the exit status. */
  abstract int run(Wiring wiring, Output output);

  /** Every command takes every setting; its help shows those that it uses. */
  abstract List<Setting<?>> settingsInHelp();

  /** The exit status for a failure of the whole command. */
  int failureStatus() {
    return 1;
  }

  static OptionSpec helpOption() {
    return OptionSpec.builder("-h", "--help")
        .usageHelp(true)
        .description("Show this help.")
        .build();
  }

  final CommandLine describe() {
    Setting.ALL.stream().map(this::option).forEach(spec::addOption);
    spec.addOption(helpOption());
    return new CommandLine(spec);
  }

  final int execute(CommandLine.ParseResult parsed, Invocation invocation) {
    Map<Setting<?>, List<String>> flags = new HashMap<>();
    for (Setting<?> setting : Setting.ALL) {
      OptionSpec option = parsed.matchedOption(setting.flag());
      if (option != null) {
        flags.put(
            setting,
            setting.form() == Setting.Form.SWITCH
                ? List.of(String.valueOf(option.<Boolean>getValue()))
                : option.originalStringValues());
      }
    }
    Output output = new Output(invocation, json.get());
    try (Wiring wiring =
        new Wiring(
            invocation,
            () -> Settings.load(flags, config.get().orElse(null), invocation.environment()))) {
      return run(wiring, output);
    } catch (AgentException failure) {
      output.failure(failure);
    } catch (RuntimeException bug) {
      LoggerFactory.getLogger(AgentCommand.class).debug("unexpected failure", bug);
      output.failure(AgentException.unexpected(bug));
    }
    return failureStatus();
  }

  private OptionSpec option(Setting<?> setting) {
    boolean toggle = setting.form() == Setting.Form.SWITCH;
    boolean shown =
        settingsInHelp().contains(setting)
            || setting.equals(Setting.STATE_DIR)
            || setting.equals(Setting.DEBUG);
    String help =
        toggle || setting.fallback().isEmpty()
            ? setting.help()
            : setting.help().replaceFirst("\\.$", " (default: " + setting.fallback() + ").");
    return OptionSpec.builder(setting.flag())
        .type(
            toggle
                ? boolean.class
                : setting.form() == Setting.Form.LIST ? String[].class : String.class)
        .paramLabel(toggle ? "BOOLEAN" : setting.label())
        .description(help)
        .hidden(!shown)
        .build();
  }
}
