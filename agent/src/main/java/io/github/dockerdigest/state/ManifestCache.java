package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Manifests and configs by digest. They never change, so each is fetched once. */
public final class ManifestCache {
  private static final String DIRECTORY = "documents-v1";
  private static final long SIZE_LIMIT = 64 << 20;

  private static final long BYTES_BETWEEN_TRIMS = 1 << 20;

  private final StateFiles files;
  private final AtomicLong bytesSinceTrim = new AtomicLong(BYTES_BETWEEN_TRIMS);

  ManifestCache(StateFiles files) {
    this.files = files;
  }

  public Optional<byte[]> get(Digest digest) {
    Optional<byte[]> stored = load(name(digest));
    if (stored.isPresent() && !digest.matches(stored.get())) {
      String name = name(digest);
      files.warnings().add(name, files.path(name) + " is damaged; removing it from the cache");
      files.warnings().ifPossible(() -> files.delete(name));
      return Optional.empty();
    }
    return stored;
  }

  public void put(Digest digest, byte[] document) {
    store(name(digest), document);
  }

  /** Whether the registry has already answered 404 for this manifest. */
  public boolean isGone(Reference manifest) {
    return load(goneName(manifest)).isPresent();
  }

  public void markGone(Reference manifest) {
    store(goneName(manifest), new byte[0]);
  }

  private Optional<byte[]> load(String name) {
    return files.warnings().orElse(() -> files.bytes(name), Optional.empty());
  }

  private void store(String name, byte[] bytes) {
    Runnable write =
        () -> {
          if (bytesSinceTrim.addAndGet(StateFiles.sizeOnDisk(bytes.length)) > BYTES_BETWEEN_TRIMS) {
            bytesSinceTrim.set(0);
            // Leaves room for the bytes that are written before the next trim.
            files.trimCache(DIRECTORY, SIZE_LIMIT - bytes.length - BYTES_BETWEEN_TRIMS);
          }
          files.replace(name, bytes, false);
        };
    files.warnings().ifPossible(() -> files.exclusively(write));
  }

  private static String name(Digest digest) {
    return DIRECTORY + "/" + digest.algorithm() + "-" + digest.hex();
  }

  private static String goneName(Reference manifest) {
    return DIRECTORY + "/gone-" + StateFiles.nameFor(manifest);
  }
}
