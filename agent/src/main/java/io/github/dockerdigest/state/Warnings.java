package io.github.dockerdigest.state;

import io.github.dockerdigest.base.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Non-fatal state directory errors collected during one request. */
final class Warnings {
  private final Map<String, String> bySubject = new LinkedHashMap<>();
  private final Predicate<String> shouldLog;

  Warnings(Predicate<String> shouldLog) {
    this.shouldLog = shouldLog;
  }

  synchronized void add(String subject, String message) {
    if (bySubject.putIfAbsent(subject, message) == null && shouldLog.test(message)) {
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

  /** All I/O errors count as one warning, as a full disk fails every write. */
  <T> T orElse(Supplier<T> work, T fallback) {
    try {
      return work.get();
    } catch (StateFailure failure) {
      add(
          failure.code() == ErrorCode.STATE_IO_FAILED ? "disk" : failure.getMessage(),
          failure.getMessage());
      return fallback;
    }
  }
}
