package io.github.dockerdigest.sync;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.EngineLost;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.state.LastResults;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
  public static JsonNode after(Failure failure) {
    return EngineLost.isAbsence(failure) ? NullNode.getInstance() : degraded(failure.kind());
  }

  static ObjectNode degraded(ErrorKind kind) {
    return summed(Map.of()).put("degraded", true).put("error_kind", kind.toString());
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

  private static void edit(Host host, boolean swept, Consumer<Map<String, JsonNode>> change) {
    UnaryOperator<LastResults.Stored> edit =
        before -> {
          Map<String, JsonNode> images = new TreeMap<>();
          before
              .fact()
              .path("images")
              .properties()
              .forEach(each -> images.put(each.getKey(), each.getValue()));
          change.accept(images);
          ObjectNode fact = summed(images).deepCopy();
          // A canary's fact is never taken from the file: its age would pass for good health.
          boolean canary = RolloutFacts.addTo(host, fact, host.state().images().all(), Instant.MIN);
          return new LastResults.Stored(
              canary ? 0 : swept ? host.now().getEpochSecond() : before.sweptAt(), fact);
        };
    host.state().ifPossible(() -> host.state().lastResults().update(edit));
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
