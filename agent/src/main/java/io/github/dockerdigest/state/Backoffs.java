package io.github.dockerdigest.state;

import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** For each rate-limited registry, the time before which it must get no request. */
public final class Backoffs {
  private static final String FILE = "backoffs.json";
  private static final int LIMIT = 100;

  record Stored(Map<String, Instant> until) {}

  private final StateFiles files;

  Backoffs(StateFiles files) {
    this.files = files;
  }

  public Optional<Instant> until(String host) {
    return Optional.ofNullable(
        files.warnings().orElse(this::all, Map.<String, Instant>of()).get(host));
  }

  public void remember(String host, Instant until) {
    files.exclusively(
        () -> {
          Map<String, Instant> changed = new TreeMap<>(all());
          changed.put(host, until);
          if (changed.size() > LIMIT) {
            changed.remove(
                Collections.min(changed.entrySet(), Map.Entry.comparingByValue()).getKey());
          }
          files.write(FILE, new Stored(changed));
        });
  }

  private Map<String, Instant> all() {
    return files
        .readOrDiscard(
            FILE, StateFiles.Parser.of(Stored.class, stored -> Map.copyOf(stored.until())))
        .orElse(Map.of());
  }
}
