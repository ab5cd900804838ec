package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.Update;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The write-ahead log of the updates that have begun and not ended, from which a later run finishes
 * or undoes them. An image is part of at most one such update.
 */
public final class Journal {
  private static final int RESERVE_MARGIN = 32 << 10;

  private final StateFiles files;
  private final RecordStore<JournalEntry> store;

  /**
   * The entries that this instance has parsed, by the file's bytes. Every update reads all entries
   * many times.
   */
  private final Map<ByteBuffer, JournalEntry> parsed = new ConcurrentHashMap<>();

  Journal(StateFiles files) {
    this.files = files;
    this.store = new RecordStore<>(files, "journal", this::parse);
  }

  /** Skips unreadable entries, with a warning. */
  public List<Update> unfinished() {
    return store.readAll().stream().map(JournalEntry::update).toList();
  }

  /** Throws if the image's entry is unreadable. */
  public boolean has(Reference image) {
    return store.read(store.nameOf(image)).isPresent()
        || unfinished().stream().anyMatch(update -> update.references().contains(image));
  }

  /** Throws if the image's entry is unreadable, as its workloads may be in any state. */
  public void requireReadable(Reference image) {
    store.read(store.nameOf(image));
  }

  /** Empty if that update has ended. */
  public Optional<JournalEntry> entryOf(Update update) {
    return store.read(nameOf(update)).filter(entry -> entry.update().equals(update));
  }

  /**
   * First reserves disk space with a filler file, so that the outcome can be recorded even if the
   * disk fills up. {@link #save} and {@link #remove} free that space.
   */
  public JournalEntry begin(JournalEntry entry) {
    try {
      files.replace(reserveOf(entry.update()), filler(entry), false);
      save(entry);
      return entry;
    } catch (StateFailure failure) {
      files.warnings().ifPossible(() -> remove(entry.update()));
      throw failure;
    }
  }

  public void save(JournalEntry entry) {
    if (entry.phase() != JournalEntry.Phase.UPDATING) {
      files.delete(reserveOf(entry.update()));
    }
    store.write(nameOf(entry.update()), StoredUpdate.of(entry));
  }

  public void remove(Update update) {
    files.delete(reserveOf(update));
    store.delete(nameOf(update));
  }

  /** The entry's path, for messages that tell the user how to abandon the update. */
  public Path fileOf(Update update) {
    return files.path(nameOf(update));
  }

  private JournalEntry parse(String name, byte[] bytes) throws IOException {
    JournalEntry entry = parsed.get(ByteBuffer.wrap(bytes));
    if (entry == null) {
      entry = StateCodec.decode(name, bytes, StoredUpdate.class).toEntry();
      parsed.put(ByteBuffer.wrap(bytes), entry);
    }
    return entry;
  }

  private String nameOf(Update update) {
    return store.nameOf(update.references().get(0));
  }

  private String reserveOf(Update update) {
    return nameOf(update) + ".reserve";
  }

  /** Random, because a file system that compresses would reserve no space for zeros. */
  private byte[] filler(JournalEntry entry) {
    long records =
        entry.update().references().stream()
            .mapToLong(image -> ImageRecords.sizeOf(files, image))
            .sum();
    byte[] randomBytes =
        new byte
            [(int) (2 * (StateCodec.encode(StoredUpdate.of(entry)).length + records))
                + RESERVE_MARGIN];
    ThreadLocalRandom.current().nextBytes(randomBytes);
    return Base64.getMimeEncoder().encode(randomBytes);
  }
}
