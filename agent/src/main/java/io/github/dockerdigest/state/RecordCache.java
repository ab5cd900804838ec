package io.github.dockerdigest.state;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Spares the parsing of an image's record, which a quiet run would do many times over. The file is
 * still read each time, as another process may have changed it.
 */
public final class RecordCache {
  private static final int LIMIT = 2000;

  @SuppressWarnings("ArrayRecordComponent") // It never leaves this class.
  private record Parsed(byte[] bytes, ImageRecord record) {}

  private final Map<Path, Parsed> byFile = new ConcurrentHashMap<>();

  ImageRecord open(Path file, byte[] bytes) throws IOException {
    Parsed known = byFile.get(file);
    if (known == null || !Arrays.equals(known.bytes(), bytes)) {
      if (byFile.size() >= LIMIT) {
        byFile.clear();
      }
      known = new Parsed(bytes, Envelope.open(file, bytes, ImageRecord.class));
      byFile.put(file, known);
    }
    return known.record();
  }
}
