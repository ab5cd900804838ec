package io.github.dockerdigest.state;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** The faults of the state directory that one request went on without. Each is logged once. */
final class Warnings {
  private final Map<String, String> bySubject = new LinkedHashMap<>();

  synchronized void add(String subject, String message) {
    if (bySubject.putIfAbsent(subject, message) == null) {
      LoggerFactory.getLogger(Warnings.class).warn("{}", message);
    }
  }

  synchronized List<String> all() {
    return List.copyOf(bySubject.values());
  }

  void ifPossible(Runnable work) {
    orElse(
        () -> {
          work.run();
          return true;
        },
        false);
  }

  /** A full disk fails every write, and only the first is worth telling. */
  <T> T orElse(Supplier<T> work, T fallback) {
    try {
      return work.get();
    } catch (StateFailure failure) {
      add(failure.getCause() == null ? failure.getMessage() : "disk", failure.getMessage());
      return fallback;
    }
  }
}
