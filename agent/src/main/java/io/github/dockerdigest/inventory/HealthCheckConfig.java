package io.github.dockerdigest.inventory;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A container's health check, with Docker's defaults filled in. See
 * https://docs.docker.com/reference/dockerfile/#healthcheck
 *
 * @param test as the engine stores it, such as {@code [CMD, curl, -f, localhost]}
 */
public record HealthCheckConfig(
    List<String> test,
    Duration interval,
    Duration timeout,
    long retries,
    Duration startPeriod,
    Duration startInterval) {
  private static final Duration DEFAULT_TIME = Duration.ofSeconds(30);
  private static final Duration DEFAULT_START_INTERVAL = Duration.ofSeconds(5);
  private static final int DEFAULT_RETRIES = 3;
  private static final Pattern KILLS = Pattern.compile("\\b(pkill|killall|kill(?! -0))\\b");

  /** An image's publisher must not be able to make an update wait for ever. */
  private static final Duration LONGEST_TIME = Duration.ofHours(1);

  /** Each field comes from the first {@code Healthcheck} object that sets it, as in the engine. */
  public static HealthCheckConfig of(JsonNode... sources) {
    return new HealthCheckConfig(
        Stream.of(sources)
            .map(each -> Json.strings(each.path("Test")))
            .filter(test -> !test.isEmpty())
            .findFirst()
            .orElse(List.of()),
        Duration.ofNanos(number(sources, "Interval", DEFAULT_TIME.toNanos())),
        Duration.ofNanos(number(sources, "Timeout", DEFAULT_TIME.toNanos())),
        Math.min(number(sources, "Retries", DEFAULT_RETRIES), Short.MAX_VALUE),
        Duration.ofNanos(number(sources, "StartPeriod", 0)),
        Duration.ofNanos(number(sources, "StartInterval", DEFAULT_START_INTERVAL.toNanos())));
  }

  public boolean isEnabled() {
    return test.size() > 1 && !test.get(0).equals("NONE");
  }

  /**
   * Whether the agent may run the check itself, before the engine does. False for a check such as
   * {@code curl -f localhost || kill 1}, which would end a container that is still starting.
   */
  public boolean isSafeToRunEarly() {
    return isEnabled() && test.stream().noneMatch(KILLS.asPredicate());
  }

  /** {@code shell} is the image's {@code SHELL}, or empty. */
  public List<String> command(List<String> shell) {
    List<String> prefix =
        !test.get(0).equals("CMD-SHELL")
            ? List.of()
            : shell.isEmpty() ? List.of("/bin/sh", "-c") : shell;
    return Stream.concat(prefix.stream(), test.stream().skip(1)).toList();
  }

  /** The longest time that the engine takes to call a new container healthy or unhealthy. */
  public Duration timeToUnhealthy() {
    Duration time = startPeriod.plus(interval.plus(timeout).multipliedBy(retries));
    return isEnabled() ? Collections.min(List.of(time, LONGEST_TIME)) : Duration.ZERO;
  }

  /**
   * When the engine runs the check for the first time. Only API 1.44 and later have a start
   * interval.
   */
  public Duration firstRun(boolean hasStartInterval) {
    return hasStartInterval && !startPeriod.isZero() ? startInterval : interval;
  }

  private static long number(JsonNode[] sources, String field, long byDefault) {
    return Stream.of(sources)
        .mapToLong(each -> each.path(field).asLong())
        .filter(value -> value > 0)
        .findFirst()
        .orElse(byDefault);
  }
}
