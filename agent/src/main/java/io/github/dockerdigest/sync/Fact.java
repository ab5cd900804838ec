package io.github.dockerdigest.sync;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.state.LastResults;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The value of the fact {@code docker_image_digests}. It has no digest in a key, and no clock. */
public final class Fact {
  /** Which images a set of results speaks for. */
  enum Scope {
    EVERY_IMAGE,
    /** These images, which the host is meant to have. */
    PUPPET,
    /** These images, which may be any that someone was curious about. */
    COMMAND
  }

  private Fact() {}

  public static ObjectNode of(List<ImageReport> reports) {
    return summed(entries(reports));
  }

  /** For a check that gave no results at all. It is a JSON null where no engine runs. */
  public static JsonNode after(AgentException failure) {
    return EngineUnavailableException.isAbsence(failure)
        ? NullNode.getInstance()
        : degraded(failure.kind());
  }

  static ObjectNode degraded(ErrorKind kind) {
    return degraded(kind, Map.of());
  }

  private static ObjectNode degraded(ErrorKind kind, Map<String, JsonNode> images) {
    return summed(images).put("degraded", true).put("error_kind", kind.toString());
  }

  static void record(Host host, List<ImageReport> reports, Scope scope) {
    Map<String, JsonNode> fresh = entries(reports);
    edit(
        host,
        scope == Scope.EVERY_IMAGE,
        images -> {
          if (scope == Scope.EVERY_IMAGE) {
            images.clear();
          }
          fresh.forEach(
              (key, entry) -> {
                if (scope != Scope.COMMAND
                    || images.containsKey(key)
                    || !entry.path("containers").isEmpty()) {
                  images.put(key, entry);
                }
              });
        });
  }

  /**
   * Records a sweep that may have run out of time, and gives the fact. An image that it did not
   * reach keeps its last result. The fact is degraded until every image has had its turn.
   */
  static ObjectNode record(Host host, FactSweep.Progress sweep) {
    LastResults.Stored before = host.state().lastResults().read();
    Map<String, JsonNode> images = entries(sweep.unchecked());
    Map<String, JsonNode> earlier = entries(before);
    images.replaceAll(earlier::getOrDefault);
    images.putAll(entries(sweep.checked()));
    Set<String> checked = new TreeSet<>(before.checked());
    sweep.checked().forEach(report -> checked.add(report.image()));
    boolean complete =
        sweep.unchecked().stream().map(ImageReport::image).allMatch(checked::contains);
    update(
        host,
        latest ->
            complete
                ? stored(host, images, host.now().getEpochSecond(), List.of())
                : stored(host, images, latest.sweptAt(), List.copyOf(checked)));
    return complete ? summed(images) : degraded(ErrorKind.TIMEOUT, images);
  }

  static void forgetIfUnused(Host host, Reference image) {
    edit(
        host,
        false,
        images ->
            images.computeIfPresent(
                image.factKey(),
                (same, entry) ->
                    entry.path("containers").isEmpty() && entry.path("services").isEmpty()
                        ? null
                        : entry));
  }

  /** For a sweep that could not even begin in time. */
  static ObjectNode lastKnown(Host host) {
    return degraded(ErrorKind.TIMEOUT, entries(host.state().lastResults().read()));
  }

  private static void edit(Host host, boolean swept, Consumer<Map<String, JsonNode>> change) {
    update(
        host,
        before -> {
          Map<String, JsonNode> images = entries(before);
          change.accept(images);
          return swept
              ? stored(host, images, host.now().getEpochSecond(), List.of())
              : stored(host, images, before.sweptAt(), before.checked());
        });
  }

  private static void update(Host host, UnaryOperator<LastResults.Stored> change) {
    host.state().ifPossible(() -> host.state().lastResults().update(change));
  }

  private static LastResults.Stored stored(
      Host host, Map<String, JsonNode> images, long sweptAt, List<String> checked) {
    ObjectNode fact = summed(images).deepCopy();
    // A canary's fact is never taken from the file: its age would pass for good health.
    boolean canary = RolloutFacts.addTo(host, fact, host.state().images().all(), Instant.MIN);
    return new LastResults.Stored(canary ? 0 : sweptAt, fact, checked);
  }

  private static ObjectNode summed(Map<String, JsonNode> images) {
    long outdated =
        images.values().stream()
            .filter(entry -> Json.text(entry.path("status")).equals(Status.OUTDATED.toString()))
            .count();
    ObjectNode fact =
        Json.object()
            .put("updates_available", (int) outdated)
            .put("degraded", images.values().stream().anyMatch(entry -> entry.has("error_kind")));
    fact.putObject("images").setAll(images);
    return fact;
  }

  private static Map<String, JsonNode> entries(List<ImageReport> reports) {
    Map<String, JsonNode> entries = new TreeMap<>();
    for (ImageReport report : reports) {
      // What is named by id, or mistyped, has no name to stand under.
      report
          .reference()
          .ifPresent(image -> entries.merge(image.factKey(), entry(report), Fact::pooled));
    }
    return entries;
  }

  private static Map<String, JsonNode> entries(LastResults.Stored stored) {
    Map<String, JsonNode> entries = new TreeMap<>();
    stored
        .fact()
        .path("images")
        .properties()
        .forEach(each -> entries.put(each.getKey(), each.getValue()));
    return entries;
  }

  /** Brings the stored fact into line with what Puppet has just said of an image. */
  static void redeclare(Host host) {
    edit(host, false, images -> {});
  }

  /** Pins of one name share a key. */
  private static JsonNode pooled(JsonNode first, JsonNode second) {
    ObjectNode kept = (second.has("error_kind") ? second : first).deepCopy();
    Stream.of(first, second)
        .flatMap(entry -> Json.strings(entry.path("containers")).stream())
        .distinct()
        .sorted()
        .forEach(kept.putArray("containers")::add);
    return kept;
  }

  private static JsonNode entry(ImageReport report) {
    ObjectNode entry = Json.object().put("status", report.status().toString());
    putIfAny(entry, "reason", report.reason());
    putIfAny(entry, "local_digest", report.localDigest());
    putIfAny(entry, "remote_digest", report.remoteDigest());
    putNames(entry, "containers", report.containers());
    if (!report.services().isEmpty()) {
      putNames(entry, "services", report.services());
    }
    putIfAny(entry, "error_kind", report.error() == null ? null : report.error().kind());
    return entry;
  }

  private static void putNames(
      ObjectNode entry, String field, List<ImageReport.Workload> workloads) {
    workloads.stream().map(ImageReport.Workload::name).forEach(entry.putArray(field)::add);
    workloads.stream()
        .filter(ImageReport.Workload::awaitsRestart)
        .map(ImageReport.Workload::name)
        .forEach(entry.putArray("stale_" + field)::add);
  }

  private static void putIfAny(ObjectNode entry, String field, @Nullable Object value) {
    if (value != null) {
      entry.put(field, value.toString());
    }
  }
}
