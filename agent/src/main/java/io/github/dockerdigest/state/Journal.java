package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Reference;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** Updates that have begun and not ended, one for each image at most. */
public final class Journal {
  private static final String RESERVE = "journal/reserve";
  private static final int RESERVE_MARGIN = 32 << 10;

  private final StateFiles files;
  private final RecordStore<Update> store;

  Journal(StateFiles files) {
    this.files = files;
    this.store =
        new RecordStore<>(
            files, "journal", StateFiles.Parser.of(StoredUpdate.class, StoredUpdate::toUpdate));
  }

  /** Skips unreadable entries, with a warning. */
  public List<Update> unfinished() {
    return store.readAll();
  }

  /** Throws if the image's entry is unreadable. */
  public Optional<Update> of(Reference image) {
    return store.read(store.nameOf(image));
  }

  /** An update begins only with room set aside to record how it ends. */
  public Update begin(Update update) {
    Optional<Update> earlier = of(update.image());

    try {
      files.replace(RESERVE, filler(update), false);
      return save(update);
    } catch (StateFailure failure) {
      if (earlier.isEmpty()) {
        files.warnings().ifPossible(() -> close(update));
      }
      throw failure;
    }
  }

  public Update save(Update update) {
    if (update.phase() == Update.Phase.REVERTING || update.phase() == Update.Phase.FINISHING) {
      files.delete(RESERVE);
    }
    store.write(store.nameOf(update.image()), StoredUpdate.of(update));
    return update;
  }

  public void close(Update update) {
    files.delete(RESERVE);
    store.delete(store.nameOf(update.image()));
  }

  /** A pattern for the shell, for someone who has to give the update up. */
  public String filesOf(Update update) {
    return files.path(store.nameOf(update.image())) + "*";
  }

  /** Random, as a file system that compresses would set no room aside for zeros. */
  private byte[] filler(Update update) {
    long record = ImageRecords.sizeOf(files, update.image());
    byte[] noise =
        new byte
            [(int) (2 * (StateCodec.encode(StoredUpdate.of(update)).length + record))
                + RESERVE_MARGIN];
    ThreadLocalRandom.current().nextBytes(noise);
    return Base64.getMimeEncoder().encode(noise);
  }
}
