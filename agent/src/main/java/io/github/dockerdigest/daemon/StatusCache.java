package io.github.dockerdigest.daemon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.api.ResidentStatus;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.reconcile.Fact;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.state.StateFailure;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The resident agent's latest results for each image and each registry-to-registry copy. Any thread
 * can read them without waiting for a check.
 */
final class StatusCache implements ResidentStatus {
  /** An image's result, and when its tag was last resolved. */
  record Entry(ImageReport report, @Nullable Instant resolvedAt) {}

  /**
   * The results of one check of all images.
   *
   * @param interrupted the updates whose process was killed, by image
   * @param checkFailure why the check as a whole failed
   * @param engineNeeded false on a host that has never had a Docker engine or an image; a missing
   *     engine is then not an error
   */
  record Snapshot(
      List<Entry> entries,
      List<CopyStatusCache.Entry> copies,
      Map<String, ErrorInfo> interrupted,
      @Nullable AgentException checkFailure,
      boolean engineNeeded,
      @Nullable Instant checkEndedAt) {
    static final Snapshot EMPTY = new Snapshot(List.of(), List.of(), Map.of(), null, false, null);

    Map<String, ImageReport> reports() {
      Map<String, ImageReport> reports = new HashMap<>();
      entries.forEach(entry -> reports.put(entry.report().image(), entry.report()));
      return reports;
    }

    /**
     * The errors by subject: an image, a copy, {@code engine} or {@code state}. The agent is
     * degraded if there are any.
     */
    Map<String, ErrorInfo> problems() {
      Map<String, ErrorInfo> problems = new LinkedHashMap<>();
      ErrorInfo general = checkFailure != null && engineNeeded ? ErrorInfo.of(checkFailure) : null;
      if (general != null) {
        problems.put(checkFailure instanceof StateFailure ? "state" : "engine", general);
      }
      for (Entry entry : entries) {
        ErrorInfo error = entry.report().error();
        if (error != null && !error.equals(general)) {
          problems.put(entry.report().image(), error);
        }
      }
      problems.putAll(interrupted);
      for (CopyStatusCache.Entry entry : copies) {
        ErrorInfo error = entry.report().error();
        if (error != null) {
          problems.put("copy to " + entry.copy().target(), error);
        }
      }
      return problems;
    }
  }

  private final CopyStatusCache copies = new CopyStatusCache();
  private final Supplier<Map<String, ErrorInfo>> interrupted;
  private volatile Snapshot snapshot = Snapshot.EMPTY;
  private volatile @Nullable Instant nextFullCheck;

  StatusCache(Supplier<Map<String, ErrorInfo>> interrupted) {
    this.interrupted = interrupted;
  }

  Snapshot snapshot() {
    Snapshot latest = snapshot;
    return new Snapshot(
        latest.entries(),
        copies.entries(),
        interrupted.get(),
        latest.checkFailure(),
        latest.engineNeeded(),
        latest.checkEndedAt());
  }

  CopyStatusCache copies() {
    return copies;
  }

  void nextFullCheckAt(Instant time) {
    nextFullCheck = time;
  }

  void record(List<ImageLoop.Result> results, @Nullable AgentException checkFailure, Instant now) {
    Snapshot before = snapshot;
    Map<String, Entry> earlier = new HashMap<>();
    before.entries().forEach(entry -> earlier.put(entry.report().image(), entry));
    List<Entry> entries = new ArrayList<>();
    for (ImageLoop.Result result : results) {
      Entry last = earlier.get(result.report().image());
      entries.add(
          new Entry(
              result.report(),
              result.askedRegistry() ? now : last == null ? null : last.resolvedAt()));
    }
    boolean needed =
        before.engineNeeded()
            || !EngineUnavailableException.isEngineMissing(checkFailure)
            || !entries.isEmpty();
    snapshot = new Snapshot(List.copyOf(entries), List.of(), Map.of(), checkFailure, needed, now);
  }

  /** The tags that a webhook can trigger a check of. */
  List<Reference> watchedTags() {
    return Stream.concat(
            snapshot.entries().stream().flatMap(entry -> tagOf(entry.report()).stream()),
            copies.copies().stream().map(Copy::source).filter(source -> source.digest() == null))
        .distinct()
        .toList();
  }

  @Override
  public Optional<JsonNode> fact() {
    Snapshot now = snapshot;
    AgentException failure = now.checkFailure();
    if (now.checkEndedAt() == null) {
      return Optional.empty();
    }
    if (failure != null) {
      return Optional.of(Fact.forFailure(failure));
    }
    return Optional.of(Fact.of(now.entries().stream().map(Entry::report).toList()));
  }

  @Override
  public ObjectNode status() {
    Snapshot now = snapshot();
    Map<String, ErrorInfo> problems = now.problems();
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
              .put("last_resolution_time", timestamp(entry.resolvedAt()))
              .put(
                  "next_resolution_time",
                  tagOf(entry.report()).isEmpty() ? null : timestamp(nextFullCheck)));
    }
    status.putArray("copies").addAll(now.copies().stream().map(this::statusOf).toList());
    return status;
  }

  private ObjectNode statusOf(CopyStatusCache.Entry entry) {
    return Json.tree(entry.report())
        .<ObjectNode>without(List.of("changes", "blobs"))
        .put("in_progress", copies.isRunning(entry.copy()))
        .put("last_resolution_time", timestamp(entry.resolvedAt()))
        .put("next_resolution_time", timestamp(nextFullCheck));
  }

  private static Optional<Reference> tagOf(ImageReport report) {
    return report
        .reference()
        .filter(image -> image.digest() == null && report.reason() != Reason.PINNED);
  }

  private static @Nullable String timestamp(@Nullable Instant time) {
    return time == null ? null : time.truncatedTo(ChronoUnit.MILLIS).toString();
  }
}
