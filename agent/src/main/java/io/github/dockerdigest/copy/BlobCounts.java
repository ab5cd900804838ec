package io.github.dockerdigest.copy;

import java.util.Locale;

/**
 * How many blobs a copy sent, mounted from another repository, or found at the target. Its fields
 * are JSON output.
 */
public record BlobCounts(int sent, long bytesSent, int mounted, int present) {
  static final BlobCounts NONE = new BlobCounts(0, 0, 0, 0);

  /** {@code verb} is "sent" or "to send". */
  String describe(String verb) {
    String size =
        bytesSent < 100_000
            ? String.format(Locale.ROOT, "%.1f kB", bytesSent / 1e3)
            : String.format(Locale.ROOT, "%.1f MB", bytesSent / 1e6);
    return "%d %s %s%s%s%s"
        .formatted(
            sent,
            sent == 1 ? "blob" : "blobs",
            verb,
            sent == 0 ? "" : ", " + size,
            mounted == 0 ? "" : ", " + mounted + " mounted",
            present == 0 ? "" : ", " + present + " already there");
  }
}
