package io.github.dockerdigest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.copy.CopyWorker;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import okhttp3.ConnectionSpec;
import okhttp3.OkHttpClient;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point, and the top-level command. */
@Command(
    name = "docker-digest",
    description =
        "Pulls images and restarts containers only when their content has really changed.",
    footer = {
      "",
      "Examples:",
      "  docker-digest check                  show what is out of date on this host, and why",
      "  docker-digest sync --restart         update it all, with health checks and rollback",
      "  docker-digest resolve nginx:1.27     print a digest to pin",
      "",
      "`docker-digest COMMAND --help` describes a command."
    })
public final class Main {
  /**
   * Used instead of picocli's {@code subcommands}, which would load and inspect every command at
   * each start.
   */
  private static final Map<String, Supplier<AgentCommand>> COMMANDS = new LinkedHashMap<>();

  static {
    COMMANDS.put("check", CheckCommand::new);
    COMMANDS.put("plan", PlanCommand::new);
    COMMANDS.put("sync", SyncCommand::new);
    COMMANDS.put("resolve", ResolveCommand::new);
    COMMANDS.put("pin", PinCommand::new);
    COMMANDS.put("copy", CopyCommand::new);
    COMMANDS.put("rollback", RollbackCommand::new);
    COMMANDS.put("unquarantine", UnquarantineCommand::new);
    COMMANDS.put("approve", ApproveCommand::new);
    COMMANDS.put("freeze", FreezeCommand::new);
    COMMANDS.put("unfreeze", UnfreezeCommand::new);
    COMMANDS.put("history", HistoryCommand::new);
    COMMANDS.put("doctor", DoctorCommand::new);
    COMMANDS.put("serve", ServeCommand::new);
    COMMANDS.put("status", StatusCommand::new);
    COMMANDS.put("fleet", FleetCommand::new);
    COMMANDS.put("api", ApiCommand::new);
  }

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main() {}

  @SuppressWarnings("JavaTimeDefaultTimeZone") // Maintenance windows default to the host's zone.
  public static void main(String[] args) {
    Threads.daemon(Main::initializeLibraries).start();
    System.setErr(utf8(FileDescriptor.err));
    Invocation invocation =
        new Invocation(
            new Environment(System.getenv()),
            Clock.systemDefaultZone(),
            System.in,
            utf8(FileDescriptor.out),
            System.err,
            Ansi.AUTO.enabled());
    System.exit(run(List.of(args), invocation));
  }

  /**
   * Runs on a second core while picocli parses. Without it, a short command takes a third longer.
   */
  private static void initializeLibraries() {
    Json.tree(ErrorInfo.of(ErrorCode.INTERNAL_ERROR, ""));
    new OkHttpClient.Builder().connectionSpecs(List.of(ConnectionSpec.CLEARTEXT)).build();
  }

  /** Returns the exit status. */
  public static int run(List<String> rawArgs, Invocation process) {
    if (DockerPlugin.isMetadataRequest(rawArgs)) {
      process.out().println(DockerPlugin.metadata());
      return 0;
    }
    try {
      DockerPlugin.Call call = DockerPlugin.unwrap(rawArgs, process.environment());
      Invocation invocation = process.with(call.environment());
      List<String> args = commandFirst(call.args());
      CommandLine parser = parser(args, invocation);
      CommandLine.ParseResult parsed = parser.parseArgs(args.toArray(String[]::new));
      if (CommandLine.printHelpIfRequested(parsed)) {
        return 0;
      }
      if (!parsed.hasSubcommand()) {
        parser.usage(parser.getErr());
        return 1;
      }
      CommandLine.ParseResult chosen = parsed.subcommand();
      installCopyWorker(args, invocation.environment());
      return ((AgentCommand) chosen.commandSpec().userObject()).execute(chosen, invocation);
    } catch (ParameterException usage) {
      process.err().println("error: " + Text.printable(requireNonNull(usage.getMessage())));
      UnmatchedArgumentException.printSuggestions(usage, process.err());
      process
          .err()
          .println("See `" + usage.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
      return 1;
    }
  }

  /**
   * Lets {@code api} and {@code serve} run large copies in a child process. The launcher script
   * passes its own path in a system property. The child gets this process's options, all of which
   * {@code copy} accepts.
   */
  private static void installCopyWorker(List<String> args, Environment environment) {
    String launcher = System.getProperty("dockerdigest.launcher");
    if (launcher != null && List.of("api", "serve").contains(args.get(0))) {
      Stream<String> worker =
          Stream.of(Path.of(launcher).toAbsolutePath().toString(), "copy", "--worker");
      new CopyWorker(Stream.concat(worker, args.stream().skip(1)).toList(), environment).install();
    }
  }

  /** Options may also come before the command, as they do for {@code docker}. */
  private static List<String> commandFirst(List<String> rawArgs) {
    List<String> args = new ArrayList<>(rawArgs);
    if (!args.isEmpty() && args.get(0).equals("help")) {
      args.set(0, "--help");
    }
    if (!args.isEmpty() && args.get(0).startsWith("-")) {
      IntStream.range(1, args.size())
          .filter(at -> COMMANDS.containsKey(args.get(at)) && !takesValue(args.get(at - 1)))
          .findFirst()
          .ifPresent(at -> args.add(0, args.remove(at)));
    }
    return args;
  }

  /**
   * Whether {@code word} is an option that takes a value. The value can look like a command, as in
   * {@code --container api sync}.
   */
  private static boolean takesValue(String word) {
    return word.startsWith("--")
        && COMMANDS.values().stream()
            .map(command -> command.get().describe().getCommandSpec().optionsMap().get(word))
            .filter(Objects::nonNull)
            .findFirst()
            .filter(option -> option.arity().min() > 0)
            .isPresent();
  }

  /** Returns a parser for the command that {@code args} start with, or else for all commands. */
  public static CommandLine describe(List<String> args) {
    CommandLine parser = new CommandLine(new Main());
    parser.getCommandSpec().version(Version.NUMBER);
    boolean chosen = !args.isEmpty() && COMMANDS.containsKey(args.get(0));
    COMMANDS.forEach(
        (name, command) -> {
          if (!chosen || name.equals(args.get(0))) {
            parser.addSubcommand(name, command.get().describe());
          }
        });
    return parser;
  }

  private static CommandLine parser(List<String> args, Invocation invocation) {
    return describe(args)
        .setExpandAtFiles(false)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(32)
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(invocation.terminal() ? Ansi.ON : Ansi.OFF))
        .setOut(new PrintWriter(invocation.out(), true, UTF_8))
        .setErr(new PrintWriter(invocation.err(), true, UTF_8));
  }

  /** Under Puppet the locale is often C, in which Java writes non-ASCII characters as '?'. */
  private static PrintStream utf8(FileDescriptor descriptor) {
    return new PrintStream(new FileOutputStream(descriptor), true, UTF_8);
  }
}
