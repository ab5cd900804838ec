package io.github.dockerdigest.state;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** One state directory. Nothing is created until something is stored. */
public final class State {
  private final StateFiles files;
  private final ManifestCache documents;
  private final ImageRecords images;

  public State(Path directory, Clock clock, RecordCache cache) {
    this.files = new StateFiles(directory, cache);
    this.documents = new ManifestCache(files);
    this.images = new ImageRecords(files, clock, cache);
  }

  public ManifestCache documents() {
    return documents;
  }

  public ImageRecords images() {
    return images;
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

  public TrialRecords trials() {
    return new TrialRecords(files);
  }

  public Resolutions resolutions() {
    return new Resolutions(files);
  }

  public Backoffs backoffs() {
    return new Backoffs(files);
  }

  public LastCatalog lastCatalog() {
    return new LastCatalog(files);
  }

  /**
   * Converts the files of release 0.1.0, and waits for its running update first. Taking a lock does
   * this too, but a write alone waits only briefly. So call it before a write that must succeed.
   */
  public void migrate(Duration wait) {
    files.migrate(Deadline.after(wait));
  }

  /** Orders all who change anything in the engine. */
  public <T> T withHostLock(Duration wait, Supplier<T> change) {
    Lock lock = files.lock("host.lock", Deadline.after(wait));
    try (lock) {
      return change.get();
    }
  }

  /**
   * The unfinished updates whose process has died. An update holds the host lock, which ends with
   * its process.
   */
  public List<Update> interruptedUpdates() {
    if (journal().unfinished().isEmpty()) {
      return List.of();
    }
    try {
      return withHostLock(Duration.ZERO, journal()::unfinished);
    } catch (StateFailure readOnly) {
      return journal().unfinished();
    } catch (AgentException held) {
      return List.of();
    }
  }

  /** Runs an optional write. A failure is only a warning, as a check must work on a full disk. */
  public void ifPossible(Runnable write) {
    files.warnings().ifPossible(write);
  }

  /** The warnings so far. Puppet gets them in a reply, as it does not show the agent's log. */
  public List<String> warnings() {
    return files.warnings().all();
  }
}
