package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.image.Platform;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * One setting that can differ for each image. Each key in {@link #ALL} works as a Puppet attribute,
 * a label, a key in the settings file, a flag and an environment variable.
 *
 * @param label the placeholder for the value in {@code --help}, such as {@code TIME}
 * @param defaultValue as a user would write it; empty if the key has no default
 */
public record PolicyKey<T>(
    String name, String label, String defaultValue, String help, Function<String, T> parser) {

  public static final PolicyKey<Platform> PLATFORM =
      new PolicyKey<>(
          "platform",
          "OS/ARCH",
          "",
          "The platform to follow (default: the local image's, else the engine's).",
          Platform::parse);
  public static final PolicyKey<Duration> MIN_AGE =
      new PolicyKey<>(
          "min-age",
          "TIME",
          "0s",
          "Deploy only content that this host has seen for this long.",
          Durations::parse);
  public static final PolicyKey<Duration> SPLAY =
      new PolicyKey<>(
          "splay",
          "TIME",
          "0s",
          "Add up to this time to min-age. Each host always adds the same part of it.",
          Durations::parse);
  public static final PolicyKey<Window> WINDOW =
      new PolicyKey<>(
          "window",
          "WHEN",
          "always",
          "When updates may begin, such as 'Mon-Fri 02:00-04:00 Europe/Berlin'.",
          Window::parse);
  public static final PolicyKey<List<DateRange>> FREEZE =
      new PolicyKey<>(
          "freeze",
          "DATES",
          "none",
          "Dates without updates, such as 2026-12-20..2027-01-05.",
          DateRange::parseAll);
  public static final PolicyKey<Approval> APPROVAL =
      new PolicyKey<>(
          "approval",
          "MODE",
          "auto",
          "With 'manual', new content waits for 'approve'.",
          text -> Values.parseChoice(Approval.class, text));
  public static final PolicyKey<Duration> HEALTH_TIMEOUT =
      new PolicyKey<>(
          "health-timeout",
          "TIME",
          "",
          "How long a container may take to become healthy (default: from its health check, at"
              + " least 60s).",
          Durations::parsePositive);
  public static final PolicyKey<Duration> SETTLE =
      new PolicyKey<>(
          "settle",
          "TIME",
          "10s",
          "How long a container without health check or probe must stay up.",
          Durations::parse);

  public static final PolicyKey<Probe> PROBE =
      new PolicyKey<>(
          "probe",
          "PROBE",
          "",
          "What a new container must pass: 'http[s]://:PORT/PATH', 'tcp://:PORT' or '{exec:"
              + " [COMMAND]}'.",
          Probe::parse);

  public static final PolicyKey<Duration> PROBATION =
      new PolicyKey<>(
          "probation",
          "TIME",
          "10m",
          "Roll back failures that begin this soon after an update.",
          Durations::parse);
  public static final PolicyKey<Hooks> HOOKS =
      new PolicyKey<>(
          "hooks",
          "HOOKS",
          "",
          "Commands around an update, as '{before-start: {run: [COMMAND]}}'.",
          Hooks::parse);
  public static final PolicyKey<Strategy> STRATEGY =
      new PolicyKey<>(
          "strategy",
          "STRATEGY",
          "stop-first",
          "With 'start-first', the old container serves until the new one is healthy.",
          text -> Values.parseChoice(Strategy.class, text));
  public static final PolicyKey<Boolean> ROLLBACK =
      new PolicyKey<>(
          "rollback",
          "BOOLEAN",
          "true",
          "Whether to roll back a failed update.",
          Values::parseBoolean);
  public static final PolicyKey<Integer> KEEP =
      new PolicyKey<>(
          "keep", "N", "1", "How many previous images stay on the host.", Values::parseCount);
  public static final PolicyKey<String> UNIT_PREFIX =
      new PolicyKey<>(
          "unit-prefix",
          "TEXT",
          "docker-",
          "The prefix of a container's systemd unit.",
          Values::parseUnitPrefix);
  public static final PolicyKey<Action> ACTION =
      new PolicyKey<>(
          "action",
          "ACTION",
          "report",
          "What 'serve' does about new content: 'report', 'pull' or 'restart'.",
          text -> Values.parseChoice(Action.class, text));
  public static final PolicyKey<Track> TRACK =
      new PolicyKey<>(
          "track",
          "LEVEL",
          "none",
          "Follow higher versions: 'patch', 'minor' or 'major'.",
          text -> Values.parseChoice(Track.class, text));

  // VersionRange compiles the patterns, so that a bad one cannot stop images that do not track.
  public static final PolicyKey<String> INCLUDE_TAGS =
      new PolicyKey<>(
          "include-tags", "REGEX", "", "Track only tags that match this.", text -> text);
  public static final PolicyKey<String> EXCLUDE_TAGS =
      new PolicyKey<>("exclude-tags", "REGEX", "", "Track no tag that matches this.", text -> text);

  public static final List<PolicyKey<?>> ALL =
      List.of(
          PLATFORM,
          MIN_AGE,
          SPLAY,
          WINDOW,
          FREEZE,
          APPROVAL,
          HEALTH_TIMEOUT,
          SETTLE,
          PROBE,
          PROBATION,
          HOOKS,
          STRATEGY,
          ROLLBACK,
          KEEP,
          UNIT_PREFIX,
          TRACK,
          INCLUDE_TAGS,
          EXCLUDE_TAGS,
          ACTION);

  /** Accepts {@code _} for {@code -}, as Puppet spells the keys. */
  public static Optional<PolicyKey<?>> named(String name) {
    return ALL.stream().filter(key -> key.name.equals(name.replace('_', '-'))).findFirst();
  }

  public static PolicyKey<?> parse(String name) {
    return named(name)
        .orElseThrow(
            () -> {
              String suggestion = Spelling.suggestion(name, names());
              return Values.invalid(
                  name,
                  "is not a per-image key"
                      + (suggestion.isEmpty()
                          ? "; they are " + String.join(", ", names())
                          : suggestion));
            });
  }

  /** Whether the value may be a map or a list. It is then passed on as JSON. */
  public boolean takesMap() {
    return equals(PROBE) || equals(HOOKS) || equals(FREEZE);
  }

  /**
   * Whether, as a label, the key applies only to the labelled container or service, and not to all
   * that share its image.
   */
  boolean isPerWorkload() {
    return List.of(PROBE, HOOKS, STRATEGY, TRACK, INCLUDE_TAGS, EXCLUDE_TAGS).contains(this);
  }

  static List<String> names() {
    return ALL.stream().<String>map(PolicyKey::name).toList();
  }
}
