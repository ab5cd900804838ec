package io.github.dockerdigest.state;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.plan.ImageRecord;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Data shared by all requests of one process: parsed image records, and recently logged warnings.
 */
public final class RecordCache {
  private static final int LIMIT = 2000;
  private static final Duration REPEAT_WARNING_AFTER = Duration.ofHours(1);

  @SuppressWarnings("ArrayRecordComponent") // It never leaves this class.
  private record Parsed(byte[] bytes, ImageRecord record) {}

  private final Map<String, Parsed> byName = new ConcurrentHashMap<>();

  private final Map<String, Deadline> logged = new HashMap<>();

  /** {@code serve} reads the state every second, and must not repeat a warning that often. */
  synchronized boolean shouldLog(String warning) {
    logged.values().removeIf(Deadline::passed);
    return logged.putIfAbsent(warning, Deadline.after(REPEAT_WARNING_AFTER)) == null;
  }

  /**
   * Parses only if the bytes have changed. The caller reads the file every time, as another process
   * may have changed it.
   */
  ImageRecord parse(String name, byte[] bytes) throws IOException {
    Parsed cached = byName.get(name);
    if (cached == null || !Arrays.equals(cached.bytes(), bytes)) {
      if (byName.size() >= LIMIT) {
        byName.clear();
      }
      cached = new Parsed(bytes, StateCodec.decode(name, bytes, StoredImage.class).toRecord());
      byName.put(name, cached);
    }
    return cached.record();
  }
}
