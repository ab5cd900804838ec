package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.pin.scan.FileKind;
import io.github.dockerdigest.pin.scan.Occurrence;
import io.github.dockerdigest.pin.scan.SourceFile;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.spec.UpdatePolicy;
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

/**
 * The {@code pin} command: updates the digests and tags of the image references in files. It needs
 * no Docker engine.
 */
public final class Pin {
  private static final int READS_AT_ONCE = Runtime.getRuntime().availableProcessors();
  private static final int WRITES_AT_ONCE = 16;

  /** Each action after {@code CHECK} includes the one before it. */
  public enum Action {
    CHECK,
    WRITE,
    COMMIT,
    PUSH
  }

  /**
   * The command's arguments.
   *
   * @param add whether to add a digest to references that have none
   * @param contentOnly whether to keep a digest if the new one has the same layers and run settings
   * @param platform if set, the digest of that platform's manifest is written, and not the index's
   * @param policy the {@code track}, {@code include-tags} and {@code exclude-tags} settings
   */
  public record Request(
      List<Path> paths,
      Action action,
      boolean add,
      boolean contentOnly,
      @Nullable Platform platform,
      UpdatePolicy policy) {}

  /**
   * The result of a run.
   *
   * @param files the number of files read
   * @param diff empty unless the action is {@code CHECK}
   */
  public record Report(int files, List<PinResult> entries, List<String> diff, GitResult git) {}

  /** One file's new text. */
  private record Change(ScannedFile scanned, SourceFile edited) {}

  private final Environment environment;
  private final Request request;
  private final PinPolicy policy;
  private final PinResolver pinResolver;
  private final List<PinResult> fileResults = Collections.synchronizedList(new ArrayList<>());
  private final Map<InputFile, AgentException> writeErrors = new ConcurrentHashMap<>();

  private final CrossFileRules rules = new CrossFileRules();

  public Pin(Resolver resolver, Environment environment, Request request) {
    this.environment = environment;
    this.request = request;
    this.policy = new PinPolicy(request.add(), request.policy());
    this.pinResolver = new PinResolver(resolver, policy, request.platform(), request.contentOnly());
  }

  public Report run() {
    Committer committer =
        request.action() == Action.COMMIT || request.action() == Action.PUSH
            ? Committer.open(request.paths(), environment, request.action() == Action.PUSH)
            : null;
    List<InputFile> files = FileSearch.in(request.paths(), environment, fileResults::add);
    List<ScannedFile> scannedFiles =
        Threads.map(files, READS_AT_ONCE, this::read).stream()
            .flatMap(Optional::stream)
            .map(rules::apply)
            .toList();
    pinResolver.resolveAll(
        scannedFiles.stream().flatMap(scanned -> scanned.occurrences().stream()).toList());
    List<Change> changes =
        scannedFiles.stream()
            .flatMap(
                scanned ->
                    scanned.edited(pinResolver).map(edited -> new Change(scanned, edited)).stream())
            .toList();
    List<String> diff = new ArrayList<>();
    GitResult gitResult = GitResult.NOTHING;
    if (request.action() == Action.CHECK) {
      changes.forEach(change -> diff.addAll(Diff.of(change.scanned(), change.edited())));
    } else {
      Threads.forEach(
          changes,
          WRITES_AT_ONCE,
          change -> replace(change.scanned(), change.scanned().source(), change.edited()));
      gitResult = committer == null ? gitResult : commit(committer, changes);
    }
    List<PinResult> entries = new ArrayList<>(fileResults);
    entries.sort(Comparator.comparing(PinResult::file));
    scannedFiles.forEach(
        scanned ->
            scanned.occurrences().forEach(occurrence -> entries.add(result(scanned, occurrence))));
    return new Report(files.size(), entries, diff, gitResult);
  }

  private Optional<ScannedFile> read(InputFile file) {
    try {
      Optional<ScannedFile> scanned = ScannedFile.read(file);
      scanned.ifPresentOrElse(
          this::collect,
          () -> fileResults.add(PinResult.skippedFile(file.name(), ScannedFile.NOT_READ)));
      return scanned
          .map(found -> found.keeping(policy::covers))
          .filter(found -> !found.occurrences().isEmpty());
    } catch (IOException e) {
      fileResults.add(PinResult.failedFile(file.name(), ScannedFile.failure("read", e)));
      return Optional.empty();
    }
  }

  private void collect(ScannedFile scanned) {
    rules.collect(scanned);
    if (scanned.file().kind() == FileKind.YAML) {
      rules.collectServices(scanned);
    }
  }

  private void replace(ScannedFile scanned, SourceFile expected, SourceFile wanted) {
    try {
      scanned.replace(expected, wanted);
    } catch (IOException e) {
      writeErrors.put(scanned.file(), ScannedFile.failure("write", e));
    } catch (AgentException failure) {
      writeErrors.put(scanned.file(), failure);
    }
  }

  /**
   * If the commit fails, the edits are reverted. Otherwise the next run would find nothing to
   * commit.
   */
  private GitResult commit(Committer committer, List<Change> changes) {
    List<Change> written =
        changes.stream()
            .filter(change -> !writeErrors.containsKey(change.scanned().file()))
            .toList();
    try {
      return committer.commit(
          written.stream().map(change -> change.scanned().file()).toList(),
          new IndexEditor(pinResolver, rules));
    } catch (AgentException refused) {
      written.forEach(
          change -> replace(change.scanned(), change.edited(), change.scanned().source()));
      List<String> kept =
          written.stream()
              .map(change -> change.scanned().file())
              .filter(writeErrors::containsKey)
              .map(file -> Text.printable(file.name()))
              .toList();
      throw refused.within(
          "nothing was committed, and the edits were reverted"
              + (kept.isEmpty() ? "" : ", except in " + String.join(", ", kept)));
    }
  }

  private PinResult result(ScannedFile scanned, Occurrence occurrence) {
    PinResolver.Outcome outcome = pinResolver.outcome(occurrence);
    if (outcome.update() != null && request.action() != Action.CHECK) {
      AgentException error = writeErrors.get(scanned.file());
      PinResult.State status = error == null ? PinResult.State.UPDATED : PinResult.State.OUTDATED;
      outcome = new PinResolver.Outcome(status, outcome.update(), outcome.detail(), error);
    }
    return PinResult.of(scanned, occurrence, outcome);
  }
}
