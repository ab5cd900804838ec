package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.sites.FileKind;
import io.github.dockerdigest.sites.Site;
import io.github.dockerdigest.sites.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** {@code pin}: brings the digests in files up to date. It needs no engine. */
public final class Pin {
  private static final int READS_AT_ONCE = Runtime.getRuntime().availableProcessors();
  private static final int WRITES_AT_ONCE = 16;

  /** How far a run goes. A push includes a commit, and a commit the writing. */
  public enum Action {
    CHECK,
    WRITE,
    COMMIT,
    PUSH
  }

  /** What the user asked for. */
  public record Request(
      List<Path> paths,
      Action action,
      boolean add,
      boolean contentOnly,
      @Nullable Platform platform) {}

  /**
   * What a run did.
   *
   * @param files how many were read
   * @param diff only for a check
   */
  public record Report(int files, List<Entry> entries, List<String> diff, Recorded git) {}

  /** One file's new text. */
  private record Change(Document document, Source edited) {}

  private final Environment environment;
  private final Request request;
  private final Lookup lookup;
  private final List<Entry> fileNotes = Collections.synchronizedList(new ArrayList<>());
  private final Map<Candidate, AgentException> unwritten = new ConcurrentHashMap<>();
  private final Titles titles = new Titles();
  private final Overrides overrides = new Overrides();

  public Pin(Resolver resolver, Environment environment, Request request) {
    this.environment = environment;
    this.request = request;
    this.lookup = new Lookup(resolver, request.platform(), request.contentOnly());
  }

  public Report run() {
    Recorder recorder =
        request.action() == Action.COMMIT || request.action() == Action.PUSH
            ? Recorder.open(request.paths(), environment, request.action() == Action.PUSH)
            : null;
    List<Candidate> files = FileSearch.in(request.paths(), environment, fileNotes::add);
    List<Document> documents =
        Threads.map(files, READS_AT_ONCE, this::read).stream()
            .flatMap(Optional::stream)
            .map(this::guard)
            .toList();
    lookup.ask(documents.stream().flatMap(document -> document.sites().stream()).toList());
    List<Change> changes =
        documents.stream().flatMap(document -> change(document).stream()).toList();
    List<String> diff = new ArrayList<>();
    Recorded recorded = Recorded.NOTHING;
    if (request.action() == Action.CHECK) {
      changes.forEach(
          change ->
              diff.addAll(
                  Diff.of(
                      change.document().file().name(),
                      change.document().source(),
                      change.edited())));
    } else {
      Threads.map(changes, WRITES_AT_ONCE, this::write);
      recorded = recorder == null ? recorded : record(recorder, changes);
    }
    List<Entry> entries = new ArrayList<>(fileNotes);
    entries.sort(Comparator.comparing(Entry::file));
    documents.forEach(
        document -> document.sites().forEach(site -> entries.add(entry(document, site))));
    return new Report(files.size(), entries, diff, recorded);
  }

  private Optional<Document> read(Candidate file) {
    try {
      Optional<Document> document = Document.read(file);
      document.ifPresentOrElse(
          this::collect, () -> fileNotes.add(Entry.skippedFile(file.name(), Document.NOT_READ)));
      return document
          .map(found -> found.keeping(site -> request.add() || !site.isBare()))
          .filter(found -> !found.sites().isEmpty());
    } catch (IOException e) {
      fileNotes.add(Entry.failedFile(file.name(), Document.failure("read", e)));
      return Optional.empty();
    }
  }

  private void collect(Document document) {
    titles.collect(document.source());
    overrides.collect(document);
    if (request.add() && document.file().kind() == FileKind.YAML) {
      overrides.collectServices(document);
    }
  }

  /** Applies what other files say about this one's images. */
  private Document guard(Document document) {
    return titles.guard(document).mapping(overrides::guard);
  }

  private Optional<Change> change(Document document) {
    Map<Site, Digest> edits = document.edits(lookup.moves());
    return edits.isEmpty()
        ? Optional.empty()
        : Optional.of(new Change(document, document.source().with(edits)));
  }

  private Change write(Change change) {
    replace(change.document(), change.document().source(), change.edited());
    return change;
  }

  private void replace(Document document, Source expected, Source wanted) {
    try {
      document.replace(expected, wanted);
    } catch (IOException e) {
      unwritten.put(document.file(), Document.failure("write", e));
    } catch (AgentException failure) {
      unwritten.put(document.file(), failure);
    }
  }

  /** Edits that git refuses are taken back, or the next run would find nothing to commit. */
  private Recorded record(Recorder recorder, List<Change> changes) {
    List<Change> written =
        changes.stream()
            .filter(change -> !unwritten.containsKey(change.document().file()))
            .toList();
    try {
      return recorder.record(
          written.stream().map(change -> change.document().file()).toList(),
          new Replay(lookup.moves(), this::guard));
    } catch (AgentException refused) {
      written.forEach(
          change -> replace(change.document(), change.edited(), change.document().source()));
      List<String> kept =
          written.stream()
              .map(change -> change.document().file())
              .filter(unwritten::containsKey)
              .map(file -> Text.printable(file.name()))
              .toList();
      throw refused.within(
          "nothing was committed, and the edits are taken back"
              + (kept.isEmpty() ? "" : ", but for those in " + String.join(", ", kept)));
    }
  }

  private Entry entry(Document document, Site site) {
    if (site.fault() != null) {
      return Entry.at(document, site, Entry.State.UNKNOWN, null, null, site.fault());
    }
    if (site.followed().isEmpty()) {
      return Entry.at(document, site, Entry.State.SKIPPED, null, site.obstacle(), null);
    }
    Reference image = site.followed().get();
    Move move = lookup.moves().get(image);
    if (lookup.isElsewhere(image)) {
      String why =
          "its digest is not in %s, so its registry may be named elsewhere; write the whole name";
      return Entry.at(
          document, site, Entry.State.SKIPPED, null, why.formatted(image.repository()), null);
    }
    if (lookup.whyHeld(image) != null) {
      return Entry.at(document, site, Entry.State.HELD, null, lookup.whyHeld(image), null);
    }
    if (move == null) {
      AgentException failure = lookup.failure(image);
      Entry.State state = failure == null ? Entry.State.CURRENT : Entry.State.UNKNOWN;
      return Entry.at(document, site, state, null, lookup.whyKept(image), failure);
    }
    AgentException failure = unwritten.get(document.file());
    boolean written = request.action() != Action.CHECK && failure == null;
    Entry.State state = written ? Entry.State.UPDATED : Entry.State.OUTDATED;
    return Entry.at(document, site, state, move.to(), move.detail(), failure);
  }
}
