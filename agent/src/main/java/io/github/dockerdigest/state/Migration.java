package io.github.dockerdigest.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Lazy;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * Rewrites state files of format 1 ({@link Version1}) in format 2, before this process writes or
 * locks anything else.
 *
 * <p>It holds {@code host.lock}, which release 0.1.0 holds for a whole update. So it never mistakes
 * a running update's journal entry for an interrupted one, and never gives that update a file that
 * it cannot read. Each file is replaced atomically and both formats stay readable, so the next run
 * continues after a kill or a full disk.
 */
final class Migration {
  private static final Duration BRIEF_WAIT = Duration.ofSeconds(1);
  private static final List<String> JOURNAL = List.of("journal");
  private static final List<String> EVERYTHING = List.of("journal", "images", "trials", "");

  private final StateFiles files;
  private final Supplier<Deadline> shortDeadline = Lazy.of(() -> Deadline.after(BRIEF_WAIT));
  private boolean attempted;

  Migration(StateFiles files) {
    this.files = files;
  }

  /**
   * All writes of a request share one short wait for the lock, as a check must give its result even
   * if it cannot write.
   */
  synchronized void beforeWrite() {
    if (!attempted) {
      run(shortDeadline.get());
    }
  }

  /** The journal is checked every time, as release 0.1.0 may have begun an update since. */
  synchronized void run(Deadline deadline) {
    List<String> directories = attempted ? JOURNAL : EVERYTHING;
    if (oldFiles(directories).isEmpty()) {
      attempted = true;
      return;
    }
    Lock lock = files.openLock("host.lock", deadline);
    try (lock) {
      attempted = true;
      // A failure is only a warning: an interrupted update must be rolled back even on a full disk.
      oldFiles(directories).forEach(name -> files.warnings().ifPossible(() -> rewrite(name)));
    }
  }

  private void rewrite(String name) {
    files.exclusively(
        () -> {
          Version1.readFileOrCopy(name, file -> files.read(file, StateCodec::fields))
              .ifPresent(fields -> files.write(name, fields));
          files.delete(name + Version1.COPY);
        });
  }

  private List<String> oldFiles(List<String> directories) {
    return directories.stream()
        .flatMap(directory -> files.list(directory).stream())
        .filter(name -> name.endsWith(".json" + Version1.COPY) || isVersion1(name))
        .map(name -> name.replace(Version1.COPY, ""))
        .distinct()
        .toList();
  }

  private boolean isVersion1(String name) {
    try {
      return name.endsWith(".json")
          && files
              .bytes(name, Version1.PREFIX.length())
              .filter(start -> new String(start, UTF_8).equals(Version1.PREFIX))
              .isPresent();
    } catch (StateFailure unreadable) {
      // The code that needs the file reports this error.
      return false;
    }
  }
}
