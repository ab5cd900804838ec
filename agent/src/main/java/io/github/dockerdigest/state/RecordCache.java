package io.github.dockerdigest.state;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Avoids parsing an image's record many times in one run. The file is still read each time, as
 * another process may have changed it.
 */
public final class RecordCache {
  private static final int LIMIT = 2000;

  @SuppressWarnings("ArrayRecordComponent") // It never leaves this class.
  private record Parsed(byte[] bytes, ImageRecord record) {}

  private final Map<String, Parsed> byName = new ConcurrentHashMap<>();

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
