package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.plan.Status;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the value of the Puppet fact {@code docker_image_digests}. The value changes only if the
 * host or a registry does.
 */
public final class Fact {
  /** Which images a list of reports covers. */
  public enum Scope {
    ALL_IMAGES,
    /** Some images that the host is meant to have. */
    PUPPET,
    /** Some images that a user asked about, which may have nothing to do with this host. */
    COMMAND
  }

  private Fact() {}

  public static ObjectNode of(List<ImageReport> reports) {
    return of(entries(reports));
  }

  /** For a check that gave no results at all. The value is a JSON null if no engine runs. */
  public static JsonNode forFailure(AgentException error) {
    return EngineUnavailableException.isEngineMissing(error)
        ? NullNode.getInstance()
        : degraded(error.kind(), Map.of());
  }

  static ObjectNode degraded(ErrorKind kind, Map<String, JsonNode> images) {
    return of(images).put("degraded", true).put("error_kind", kind.toString());
  }

  static ObjectNode of(Map<String, JsonNode> images) {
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

  /** Omits the reports for image ids and invalid names, which have no key in the fact. */
  static Map<String, JsonNode> entries(List<ImageReport> reports) {
    Map<String, JsonNode> entries = new TreeMap<>();
    for (ImageReport report : reports) {
      report
          .reference()
          .ifPresent(image -> entries.merge(image.factKey(), entry(report), Fact::merge));
    }
    return entries;
  }

  static Map<String, JsonNode> entries(JsonNode fact) {
    Map<String, JsonNode> entries = new TreeMap<>();
    fact.path("images").properties().forEach(each -> entries.put(each.getKey(), each.getValue()));
    return entries;
  }

  /** References that differ only in their digest share one key. */
  private static JsonNode merge(JsonNode first, JsonNode second) {
    ObjectNode merged = (second.has("error_kind") ? second : first).deepCopy();
    Stream.of(first, second)
        .flatMap(entry -> Json.strings(entry.path("containers")).stream())
        .distinct()
        .sorted()
        .forEach(merged.putArray("containers")::add);
    return merged;
  }

  private static JsonNode entry(ImageReport report) {
    ObjectNode entry = Json.object().put("status", report.status().toString());
    putIfSet(entry, "reason", report.reason());
    putIfSet(entry, "local_digest", report.localDigest());
    putIfSet(entry, "remote_digest", report.remoteDigest());
    putNames(entry, "containers", report.containers());
    if (!report.services().isEmpty()) {
      putNames(entry, "services", report.services());
    }
    putIfSet(entry, "running_tag", report.details().runningTag());
    putIfSet(entry, "newer_tag", report.details().newerTag());
    putIfSet(entry, "probation_until", report.probationUntil());
    putIfAny(entry, "down_workloads", report.workloads(ImageReport.Workload::down));
    putIfAny(entry, "quarantined_workloads", report.workloads(ImageReport.Workload::quarantined));
    putIfSet(entry, "error_kind", report.error() == null ? null : report.error().kind());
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

  private static void putIfAny(ObjectNode entry, String field, List<String> names) {
    if (!names.isEmpty()) {
      names.forEach(entry.putArray(field)::add);
    }
  }

  private static void putIfSet(ObjectNode entry, String field, @Nullable Object value) {
    if (value != null) {
      entry.put(field, value.toString());
    }
  }
}
