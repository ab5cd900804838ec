package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.spec.VersionRange;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/**
 * Base of all commands: accepts every setting as a flag, creates the {@link Wiring} that constructs
 * the command's components, and reports failures.
 */
@Command(sortOptions = false, abbreviateSynopsis = true, footerHeading = "%n")
abstract class AgentCommand {
  static final List<Setting<?>> REGISTRY_SETTINGS =
      List.of(
          Setting.TIMEOUT,
          Setting.PLATFORM,
          Setting.ALLOW_INSECURE_REGISTRY,
          Setting.CERTS_DIR,
          Setting.REGISTRY_MIRROR);

  /** For the commands that can also choose a newer tag. */
  static final List<Setting<?>> TRACKING_SETTINGS =
      Stream.concat(
              REGISTRY_SETTINGS.stream(), VersionRange.KEYS.stream().<Setting<?>>map(Setting::of))
          .toList();

  @Option(names = "--json", description = "Print one JSON document.")
  boolean json;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The settings file (default: /etc/docker-digest/config.yaml).")
  @Nullable Path config;

  /** Returns the exit status. */
  abstract int run(Wiring wiring, Output output);

  /** Every command accepts every setting, but its help lists only these. */
  abstract List<Setting<?>> settingsInHelp();

  /** The exit status for a failure of the whole command. */
  int failureStatus() {
    return 1;
  }

  /** Returns a parser for the command's annotated options, and for one flag per setting. */
  final CommandLine describe() {
    CommandSpec spec = CommandSpec.forAnnotatedObject(this);
    Setting.ALL.stream().map(this::option).forEach(spec::addOption);
    spec.addOption(
        OptionSpec.builder("-h", "--help").usageHelp(true).description("Show this help.").build());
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
    Output output = new Output(invocation, json);
    try (Wiring wiring =
        new Wiring(invocation, () -> Settings.load(flags, config, invocation.environment()))) {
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
    boolean inHelp =
        settingsInHelp().contains(setting)
            || setting.equals(Setting.STATE_DIR)
            || setting.equals(Setting.DEBUG);
    String help =
        toggle || setting.defaultValue().isEmpty()
            ? setting.help()
            : setting.help().replaceFirst("\\.$", " (default: " + setting.defaultValue() + ").");
    return OptionSpec.builder(setting.flag())
        .type(
            toggle
                ? boolean.class
                : setting.form() == Setting.Form.LIST ? String[].class : String.class)
        .paramLabel(toggle ? "BOOLEAN" : setting.label())
        .description(help)
        .hidden(!inHelp)
        .build();
  }
}
