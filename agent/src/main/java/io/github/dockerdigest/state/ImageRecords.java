package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.ImageRecord;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

/**
 * Stores an {@link ImageRecord} for each image that has been checked, one in each file. A file's
 * modification time records when it was last used.
 */
public final class ImageRecords {
  private static final String DIRECTORY = "images";
  private static final int LIMIT = 1000;
  private static final Duration MAX_AGE_OVER_LIMIT = Duration.ofDays(7);
  private static final Duration MAX_AGE = Duration.ofDays(90);

  private final StateFiles files;
  private final RecordStore<ImageRecord> store;
  private final Clock clock;
  private final AtomicBoolean pruned = new AtomicBoolean();

  ImageRecords(StateFiles files, Clock clock, RecordCache cache) {
    this.files = files;
    this.store = new RecordStore<>(files, DIRECTORY, cache::parse);
    this.clock = clock;
  }

  static long sizeOf(StateFiles files, Reference image) {
    return files.entry(RecordStore.nameOf(DIRECTORY, image)).size();
  }

  /**
   * Throws if the record is unreadable, as it may hold quarantined (known bad) content or a Puppet
   * resource's restrictions on updates.
   */
  public ImageRecord get(Reference image) {
    String name = store.nameOf(image);
    Optional<ImageRecord> stored = store.read(name);
    stored.ifPresent(record -> markUsed(name));
    return stored.orElseGet(() -> ImageRecord.empty(image));
  }

  /** Skips unreadable records, with a warning. Does not count as a use. */
  public List<ImageRecord> all() {
    return store.readAll().stream()
        .sorted(Comparator.comparing(record -> record.image().toString()))
        .toList();
  }

  /** Takes no lock and writes nothing if {@code change} changes nothing. */
  public void update(Reference image, UnaryOperator<ImageRecord> change) {
    ImageRecord before = get(image);
    if (change.apply(before).equals(before)) {
      return;
    }
    files.exclusively(
        () -> {
          if (before.equals(ImageRecord.empty(image)) && !pruned.getAndSet(true)) {
            removeUnused();
          }
          ImageRecord after = change.apply(get(image));
          store.write(store.nameOf(image), StoredImage.of(after));
          markUsed(store.nameOf(image));
        });
  }

  /** Runs when a record is added, as nothing else makes the directory grow. */
  private void removeUnused() {
    List<StateFiles.Entry> entries = files.newestFirst(store.names());
    for (int rank = 0; rank < entries.size(); rank++) {
      StateFiles.Entry entry = entries.get(rank);
      boolean overLimit = rank >= LIMIT;
      if (age(entry).compareTo(overLimit ? MAX_AGE_OVER_LIMIT : MAX_AGE) > 0) {
        files.warnings().ifPossible(() -> removeUnlessNeeded(entry.name(), overLimit));
      }
    }
  }

  private void removeUnlessNeeded(String name, boolean overLimit) {
    store
        .read(name)
        .filter(record -> record.puppet() == null && (overLimit || record.isSafeToDelete()))
        .filter(record -> !new Journal(files).has(record.image()))
        .ifPresent(record -> store.delete(name));
  }

  /** Updates the modification time at most once a day. A read-only disk is not an error. */
  private void markUsed(String name) {
    if (age(files.entry(name)).abs().toDays() > 0) {
      files.path(name).toFile().setLastModified(clock.millis());
    }
  }

  private Duration age(StateFiles.Entry entry) {
    return Duration.ofMillis(clock.millis() - entry.modified());
  }
}
