package io.github.dockerdigest.spec;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Platform;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The per-image settings ({@link PolicyKey}s) from one source, such as flags, labels or Puppet, or
 * from several sources merged with {@link #over}.
 *
 * @param values as the user wrote them, by key name
 */
public record UpdatePolicy(Map<String, String> values) {
  public static final UpdatePolicy EMPTY = new UpdatePolicy(Map.of());

  private static final Duration SHORTEST_DEFAULT_HEALTH_TIMEOUT = Duration.ofSeconds(60);

  public UpdatePolicy {
    values = Collections.unmodifiableMap(new TreeMap<>(values));
  }

  /** Throws if a key is unknown, or its value is not valid. */
  public static UpdatePolicy parse(Map<String, String> values) {
    UpdatePolicy policy = EMPTY;
    for (Map.Entry<String, String> entry : values.entrySet()) {
      policy = policy.with(PolicyKey.parse(entry.getKey()), entry.getValue());
    }
    return policy;
  }

  /** Throws if {@code value} is not valid for the key. */
  public UpdatePolicy with(PolicyKey<?> key, String value) {
    requireNonNull(key.parser().apply(value));
    return new UpdatePolicy(Map.of(key.name(), value)).over(this);
  }

  /** Merges two policies. If both set a key, this one wins. */
  public UpdatePolicy over(UpdatePolicy lessSpecific) {
    Map<String, String> merged = new TreeMap<>(lessSpecific.values);
    merged.putAll(values);
    return new UpdatePolicy(merged);
  }

  public UpdatePolicy only(List<PolicyKey<?>> keys) {
    Map<String, String> kept = new TreeMap<>(values);
    kept.keySet().retainAll(keys.stream().map(PolicyKey::name).toList());
    return new UpdatePolicy(kept);
  }

  public <T> Optional<T> find(PolicyKey<T> key) {
    return Optional.ofNullable(values.get(key.name())).map(key.parser());
  }

  /** For a key that has a default. */
  public <T> T get(PolicyKey<T> key) {
    return key.parser().apply(values.getOrDefault(key.name(), key.defaultValue()));
  }

  /** For waits that involve no health check, such as for a unit to create its container. */
  public Duration healthTimeout() {
    return healthTimeout(Duration.ZERO);
  }

  /** {@code timeToUnhealthy} is how long the engine may take to call the container unhealthy. */
  public Duration healthTimeout(Duration timeToUnhealthy) {
    return find(PolicyKey.HEALTH_TIMEOUT)
        .orElse(Collections.max(List.of(SHORTEST_DEFAULT_HEALTH_TIMEOUT, timeToUnhealthy)));
  }

  public Hooks hooks() {
    return find(PolicyKey.HOOKS).orElse(Hooks.NONE);
  }

  public Duration settle() {
    return get(PolicyKey.SETTLE);
  }

  /** Null if it is not set. The platform is then the local image's, or else the engine's. */
  public @Nullable Platform platform() {
    return find(PolicyKey.PLATFORM).orElse(null);
  }
}
