package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.io.File;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Manifests and configs by digest. They never change, so each is fetched once. */
public final class Documents {
  private static final String DIRECTORY = "documents-v1";
  private static final long SIZE_LIMIT = 64 << 20;
  private static final long BLOCK = 4096;
  private static final int WRITES_BETWEEN_TRIMS = 256;

  private final StateFiles files;
  private final Consumer<Runnable> ifPossible;
  private final AtomicInteger writes = new AtomicInteger();

  Documents(StateFiles files, Consumer<Runnable> ifPossible) {
    this.files = files;
    this.ifPossible = ifPossible;
  }

  public Optional<byte[]> get(Digest digest) {
    return files.bytes(name(digest)).filter(digest::matches);
  }

  public void put(Digest digest, byte[] document) {
    store(name(digest), document);
  }

  /** Whether the registry has already said that it does not have this manifest. */
  public boolean isGone(Reference manifest) {
    return Files.exists(files.path(goneName(manifest)));
  }

  public void markGone(Reference manifest) {
    store(goneName(manifest), new byte[0]);
  }

  private void store(String name, byte[] bytes) {
    ifPossible.accept(
        () -> {
          if (writes.getAndIncrement() % WRITES_BETWEEN_TRIMS == 0) {
            dropOldest();
          }
          files.replace(name, bytes, false);
        });
  }

  private void dropOldest() {
    record Entry(String name, long modified, long size) {}
    List<Entry> newestFirst =
        files.list(DIRECTORY).stream()
            .map(
                name -> {
                  File file = files.path(name).toFile();
                  return new Entry(name, file.lastModified(), file.length());
                })
            .sorted(Comparator.comparingLong(Entry::modified).reversed())
            .toList();
    long total = 0;
    for (Entry entry : newestFirst) {
      total += Math.max(BLOCK, entry.size());
      if (total > SIZE_LIMIT) {
        files.delete(entry.name());
      }
    }
  }

  private static String name(Digest digest) {
    return DIRECTORY + "/" + digest.algorithm() + "-" + digest.hex();
  }

  private static String goneName(Reference manifest) {
    return DIRECTORY + "/gone-" + StateFiles.nameFor(manifest);
  }
}
