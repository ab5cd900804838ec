package io.github.dockerdigest.state;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.plan.Update;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * The entry point to the files that the agent keeps between runs; see docs/state.md. Nothing is
 * created until something is stored.
 */
public final class State {
  private final StateFiles files;
  private final ManifestCache documents;
  private final ImageRecords images;
  private final ImageOrigins origins;
  private final Journal journal;
  private final Clock clock;

  public State(Path directory, Clock clock, RecordCache cache) {
    this.files = new StateFiles(directory, cache);
    this.documents = new ManifestCache(files);
    this.images = new ImageRecords(files, clock, cache);
    this.origins = new ImageOrigins(files);
    this.journal = new Journal(files);
    this.clock = clock;
  }

  /** The clock for the times that are stored. */
  public Clock clock() {
    return clock;
  }

  public ManifestCache documents() {
    return documents;
  }

  public ImageRecords images() {
    return images;
  }

  public ImageOrigins origins() {
    return origins;
  }

  public Journal journal() {
    return journal;
  }

  public History history() {
    return new History(files);
  }

  public Outbox outbox() {
    return new Outbox(files);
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

  public TagLists tagLists() {
    return new TagLists(files);
  }

  public NewestAnswers newestAnswers() {
    return new NewestAnswers(files);
  }

  public VerifiedDigests verifiedDigests() {
    return new VerifiedDigests(files);
  }

  public Backoffs backoffs() {
    return new Backoffs(files);
  }

  public LastCatalog lastCatalog() {
    return new LastCatalog(files);
  }

  public ControlRecords controls() {
    return new ControlRecords(files, clock);
  }

  public Reserve reserve() {
    return new Reserve(files);
  }

  public Locks locks() {
    return new Locks(files);
  }

  /** The unfinished updates whose process has died. A running update holds its locks. */
  public List<Update> interruptedUpdates() {
    return journal().unfinished().stream().filter(this::isInterrupted).toList();
  }

  /** Runs an optional write. A failure is only a warning, as a check must work on a full disk. */
  public void ifPossible(Runnable write) {
    files.warnings().ifPossible(write);
  }

  /** A long-running process logs the same message at most once an hour. */
  public void warn(String message) {
    files.warnings().add(message, message);
  }

  /** The warnings so far. Puppet gets them in a reply, as it does not show the agent's log. */
  public List<String> warnings() {
    return files.warnings().all();
  }

  private boolean isInterrupted(Update update) {
    Set<String> lock = Set.of(Update.lockOf(update.references().get(0)));
    try {
      return locks().holding(lock, Duration.ZERO, () -> journal().entryOf(update).isPresent());
    } catch (AgentException error) {
      // On a read-only disk no lock can be taken, and no update can be running.
      return error.code() == ErrorCode.STATE_IO_FAILED;
    }
  }
}
