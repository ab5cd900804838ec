package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.inventory.Exit;
import io.github.dockerdigest.plan.FailureAttribution;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** The host's service manager, through {@code systemctl}. */
final class Systemd {
  private static final Path BOOTED = Path.of("/run/systemd/system");
  private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration RESTART_TIMEOUT = Duration.ofMinutes(10);
  private static final int LOG_LINES = 20;

  /** A snapshot of a unit's properties. */
  record Unit(String name, Map<String, String> properties) {
    boolean isLoaded() {
      return property("LoadState").equals("loaded");
    }

    /** Also true while the unit waits to be started again. */
    boolean isActive() {
      return Set.of("active", "activating", "reloading").contains(property("ActiveState"));
    }

    boolean hasEnded() {
      return !isActive() || awaitsRestart();
    }

    /** Empty unless the unit's main process has failed. */
    Optional<String> failureStatus() {
      return Optional.of(property("ExecMainStatus"))
          .filter(status -> hasEnded() && status.matches("[1-9][0-9]*"));
    }

    /** How often systemd has restarted it since someone last started it. */
    int restarts() {
      return (int) number("NRestarts");
    }

    /** False for a unit that has failed. */
    boolean isInactive() {
      return property("ActiveState").equals("inactive");
    }

    boolean awaitsRestart() {
      return property("SubState").startsWith("auto-restart");
    }

    /** When its main process last started. */
    Instant startedAt(Instant now) {
      return timeOf("ExecMainStartTimestampMonotonic", now);
    }

    /**
     * The exit of its main process, if that has failed. With {@code Restart=}, only the start limit
     * or {@code systemctl stop} keeps the unit stopped, so an exit after few restarts counts as a
     * stop by hand.
     */
    Optional<Exit> failedExit(Instant now) {
      boolean stopped = !isActive() && !property("Restart").equals("no") && restarts() < 2;
      return failureStatus()
          .map(
              status ->
                  Exit.of(
                      timeOf("ExecMainExitTimestampMonotonic", now),
                      Integer.parseInt(status),
                      stopped));
    }

    /** On Linux, {@code System.nanoTime} reads the same clock, {@code CLOCK_MONOTONIC}. */
    private Instant timeOf(String key, Instant now) {
      return now.minusNanos(System.nanoTime()).plus(number(key), ChronoUnit.MICROS);
    }

    private long number(String key) {
      return property(key).matches("[0-9]{1,18}") ? Long.parseLong(property(key)) : 0;
    }

    /** The unit's start and stop commands, as systemd prints them. */
    String commands() {
      return property("ExecStartPre") + property("ExecStart") + property("ExecStop");
    }

    /** systemd prints a {@code !} before a directory that may be missing. */
    Path workingDirectory() {
      return Path.of("/").resolve(property("WorkingDirectory").replaceFirst("^!", ""));
    }

    /** The units whose restart also restarts this unit. */
    List<String> needs() {
      return List.of(
          (property("Requires") + " " + property("BindsTo") + " " + property("PartOf")).split(" "));
    }

    /** The units that are restarted with this one, or that this one is restarted with. */
    Stream<String> related() {
      return units("Requires", "BindsTo", "PartOf", "RequiredBy", "BoundBy", "ConsistsOf");
    }

    private Stream<String> units(String... keys) {
      return Stream.of(keys)
          .flatMap(key -> Stream.of(property(key).split(" ", -1)))
          .filter(unit -> !unit.isEmpty());
    }

    private String property(String key) {
      return properties.getOrDefault(key, "");
    }

    @Override
    public String toString() {
      return "unit " + name;
    }
  }

  private final Environment environment;
  private final String scope;

  /** Rootless Podman's units belong to the user's own service manager. */
  Systemd(Environment environment, boolean ofUser) {
    this.environment = environment;
    this.scope = ofUser ? "--user" : "--system";
  }

  boolean isRunning() {
    return Files.isDirectory(BOOTED) && environment.program("systemctl").isPresent();
  }

  Unit show(String unit) {
    String wanted =
        "--property=LoadState,ActiveState,SubState,ExecMainStatus,ExecStartPre,ExecStart,ExecStop"
            + ",Requires,BindsTo,PartOf,RequiredBy,BoundBy,ConsistsOf,WorkingDirectory"
            + ",Restart,NRestarts,ExecMainStartTimestampMonotonic,ExecMainExitTimestampMonotonic";
    Map<String, String> properties = new HashMap<>();
    require(run("systemctl", QUERY_TIMEOUT, "show", wanted, "--", unit), "inspect", unit)
        .lines()
        .map(line -> line.split("=", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> properties.merge(pair[0], pair[1] + " ", String::concat));
    properties.replaceAll((key, value) -> value.strip());
    return new Unit(unit, properties);
  }

  /** Empty if the unit has started; otherwise what happened to it. */
  Optional<String> restart(String unit, boolean withDependants) {
    // A bad image can have used up the unit's start limit.
    require(
        run("systemctl", QUERY_TIMEOUT, "reset-failed", "--", unit), "reset", unit, " not loaded");
    String mode = "--job-mode=" + (withDependants ? "replace" : "ignore-requirements");
    Subprocess.Result result =
        run("systemctl", RESTART_TIMEOUT, "restart", mode, "--no-ask-password", "--", unit);
    if (result.status() != 0 && result.stderr().contains("dependency job for " + unit)) {
      return Optional.of(FailureAttribution.REQUIRED_UNIT_FAILED);
    }
    require(result, "restart", unit, "Job for " + unit);
    return result.status() == 0 ? Optional.empty() : Optional.of("could not start");
  }

  void stop(String unit) {
    require(
        run("systemctl", RESTART_TIMEOUT, "stop", "--no-ask-password", "--", unit), "stop", unit);
  }

  void startWithoutWaiting(String unit) {
    require(
        run("systemctl", QUERY_TIMEOUT, "start", "--no-block", "--no-ask-password", "--", unit),
        "start",
        unit,
        "not found",
        "masked");
  }

  /** The active units that stopping {@code unit} stops too, directly or through others. */
  List<String> stoppedWith(String unit) {
    List<String> found = new ArrayList<>(List.of(unit));
    for (int index = 0; index < found.size(); index++) {
      show(found.get(index))
          .units("RequiredBy", "BoundBy", "ConsistsOf")
          .filter(other -> !found.contains(other) && show(other).isActive())
          .forEach(found::add);
    }
    return found.subList(1, found.size());
  }

  /** A unit removes its container when it stops, so only systemd's journal still has the output. */
  List<String> lastLogLines(String unit) {
    try {
      return run(
              "journalctl",
              QUERY_TIMEOUT,
              "--unit=" + unit,
              "--lines=" + LOG_LINES,
              "--output=cat",
              "--quiet")
          .stdout()
          .lines()
          .map(Text::printable)
          .toList();
    } catch (AgentException noJournal) {
      return List.of();
    }
  }

  private Subprocess.Result run(String program, Duration allowed, String... arguments) {
    Deadline deadline = Deadline.after(allowed);
    Path path =
        environment
            .program(program)
            .orElseThrow(
                () ->
                    new AgentException(
                        ErrorCode.RESTART_REFUSED, program + " is not on PATH; add its directory"));
    List<String> command = new ArrayList<>(List.of(path.toString(), scope, "--no-pager"));
    command.addAll(List.of(arguments));
    try {
      return Subprocess.run(
          Subprocess.inOwnSession(command, environment), environment, "", deadline);
    } catch (IOException e) {
      throw new AgentException(
          ErrorCode.SYSTEMD_FAILED, "could not run " + path + ": " + Text.cause(e), e);
    } catch (TimeoutException e) {
      throw new AgentException(
          ErrorCode.ENGINE_TIMEOUT,
          "`%s %s` did not finish within %s; see `systemctl list-jobs`"
              .formatted(program, arguments[0], deadline));
    }
  }

  private static String require(
      Subprocess.Result result, String verb, String unit, String... tolerated) {
    if (result.status() != 0 && Arrays.stream(tolerated).noneMatch(result.stderr()::contains)) {
      throw new AgentException(
          ErrorCode.SYSTEMD_FAILED,
          "systemd could not %s unit %s: %s; see `systemctl status %s`"
              .formatted(verb, unit, Text.printable(result.stderr()), unit));
    }
    return result.stdout();
  }
}
