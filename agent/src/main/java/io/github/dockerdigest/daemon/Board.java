package io.github.dockerdigest.daemon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.api.Resident;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.engine.EngineLost;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.sync.Fact;
import io.github.dockerdigest.sync.ImageReport;
import io.github.dockerdigest.sync.Problem;
import io.github.dockerdigest.sync.Round;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The latest results, for any thread to read without waiting for a round. */
final class Board implements Resident {
  /** One image, and when its registry was last asked. */
  record Entry(ImageReport report, @Nullable Instant resolvedAt) {}

  /**
   * The state after one round.
   *
   * @param engineFailure why the engine could not be asked
   * @param engineNeeded false on a host that has never had an engine, nor an image to follow
   */
  record Snapshot(
      List<Entry> entries,
      List<CopyBoard.Entry> copies,
      @Nullable Failure engineFailure,
      boolean engineNeeded,
      @Nullable Instant roundEndedAt) {
    static final Snapshot BLANK = new Snapshot(List.of(), List.of(), null, false, null);

    Map<String, ImageReport> reports() {
      Map<String, ImageReport> reports = new HashMap<>();
      entries.forEach(entry -> reports.put(entry.report().image(), entry.report()));
      return reports;
    }

    /**
     * What has failed, by image, copy or {@code engine}. The agent is degraded while anything has.
     */
    Map<String, Problem> problems() {
      Map<String, Problem> problems = new LinkedHashMap<>();
      if (engineFailure != null && engineNeeded) {
        problems.put("engine", Problem.of(engineFailure));
      }
      for (Entry entry : entries) {
        Problem error = entry.report().error();
        if (error != null && !error.equals(problems.get("engine"))) {
          problems.put(entry.report().image(), error);
        }
      }
      for (CopyBoard.Entry entry : copies) {
        Problem error = entry.report().error();
        if (error != null) {
          problems.put("copy to " + entry.copy().target(), error);
        }
      }
      return problems;
    }
  }

  private final CopyBoard copies = new CopyBoard();
  private volatile Snapshot snapshot = Snapshot.BLANK;
  private volatile @Nullable Instant nextCycle;

  Snapshot snapshot() {
    Snapshot round = snapshot;
    return new Snapshot(
        round.entries(),
        copies.entries(),
        round.engineFailure(),
        round.engineNeeded(),
        round.roundEndedAt());
  }

  CopyBoard copies() {
    return copies;
  }

  void nextCycleAt(Instant time) {
    nextCycle = time;
  }

  void record(List<Round.Result> results, @Nullable Failure engineFailure, Instant now) {
    Snapshot before = snapshot;
    Map<String, Entry> earlier = new HashMap<>();
    before.entries().forEach(entry -> earlier.put(entry.report().image(), entry));
    List<Entry> entries = new ArrayList<>();
    for (Round.Result result : results) {
      Entry last = earlier.get(result.report().image());
      entries.add(
          new Entry(
              result.report(), result.asked() ? now : last == null ? null : last.resolvedAt()));
    }
    boolean needed = before.engineNeeded() || !isAbsence(engineFailure) || !entries.isEmpty();
    snapshot = new Snapshot(List.copyOf(entries), List.of(), engineFailure, needed, now);
  }

  /** The tags that a push could move. */
  List<Reference> followed() {
    return Stream.concat(
            snapshot.entries().stream().flatMap(entry -> tagOf(entry.report()).stream()),
            copies.copies().stream().map(Copy::source).filter(source -> source.digest() == null))
        .distinct()
        .toList();
  }

  @Override
  public Optional<JsonNode> fact() {
    Snapshot now = snapshot;
    Failure failure = now.engineFailure();
    if (now.roundEndedAt() == null) {
      return Optional.empty();
    }
    if (failure != null) {
      return Optional.of(
          isAbsence(failure) ? JsonNodeFactory.instance.nullNode() : Fact.degraded(failure.kind()));
    }
    return Optional.of(Fact.of(now.entries().stream().map(Entry::report).toList()));
  }

  @Override
  public ObjectNode status() {
    Snapshot now = snapshot();
    Map<String, Problem> problems = now.problems();
    ObjectNode status =
        Json.object().put("version", Version.NUMBER).put("degraded", !problems.isEmpty());
    ArrayNode causes = status.putArray("causes");
    problems.forEach(
        (subject, problem) ->
            causes.addObject().put("subject", subject).setAll(Json.tree(problem)));
    ArrayNode images = status.putArray("images");
    for (Entry entry : now.entries()) {
      ObjectNode image = Json.tree(entry.report());
      image.remove(List.of("changes", "log_lines"));
      images.add(
          image
              .put("last_resolution_time", shown(entry.resolvedAt()))
              .put(
                  "next_resolution_time",
                  tagOf(entry.report()).isEmpty() ? null : shown(nextCycle)));
    }
    status.putArray("copies").addAll(now.copies().stream().map(this::statusOf).toList());
    return status;
  }

  private ObjectNode statusOf(CopyBoard.Entry entry) {
    return Json.tree(entry.report())
        .<ObjectNode>without(List.of("changes", "blobs"))
        .put("in_progress", copies.isInHand(entry.copy()))
        .put("last_resolution_time", shown(entry.resolvedAt()))
        .put("next_resolution_time", shown(nextCycle));
  }

  private static Optional<Reference> tagOf(ImageReport report) {
    return report
        .reference()
        .filter(image -> image.digest() == null && report.reason() != Reason.PINNED);
  }

  private static boolean isAbsence(@Nullable Failure failure) {
    return failure instanceof EngineLost lost && lost.absent();
  }

  private static @Nullable String shown(@Nullable Instant time) {
    return time == null ? null : time.truncatedTo(ChronoUnit.MILLIS).toString();
  }
}
