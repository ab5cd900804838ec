package io.github.dockerdigest.state;

import io.github.dockerdigest.base.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One state directory. Nothing is created until something is stored. */
public final class State {
  private static final Logger LOG = LoggerFactory.getLogger(State.class);

  private final StateFiles files;
  private final Documents documents;
  private final AtomicBoolean warned = new AtomicBoolean();

  public State(Path directory) {
    this.files = new StateFiles(directory);
    this.documents = new Documents(files, this::ifPossible);
  }

  public Documents documents() {
    return documents;
  }

  public ImageRecords images() {
    return new ImageRecords(files);
  }

  public Journal journal() {
    return new Journal(files);
  }

  public History history() {
    return new History(files);
  }

  public LastResults lastResults() {
    return new LastResults(files);
  }

  public Backoffs backoffs() {
    return new Backoffs(files);
  }

  /** Orders all who change anything in the engine. */
  public <T> T withHostLock(Duration wait, Supplier<T> change) {
    Lock lock = files.lock("host.lock", Deadline.after(wait));
    try (lock) {
      return change.get();
    }
  }

  /** For what only saves work later: a check must still answer on a full disk. Warns once. */
  public void ifPossible(Runnable write) {
    try {
      write.run();
    } catch (StateFailure failure) {
      if (!warned.getAndSet(true)) {
        LOG.warn("{}", failure.getMessage());
      }
    }
  }
}
