package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.registry.Quota;
import io.github.dockerdigest.registry.RequestMetrics;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.sync.ImageReport;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The Prometheus text format. */
final class Metrics {
  private final StatusCache.Snapshot board;
  private final Map<Event.Action, Long> events;
  private final RequestMetrics traffic;
  private final Map<String, Quota> quotas;
  private final StringBuilder text = new StringBuilder();
  private String family = "";

  Metrics(
      StatusCache.Snapshot board,
      Map<Event.Action, Long> events,
      RequestMetrics traffic,
      Map<String, Quota> quotas) {
    this.board = board;
    this.events = events;
    this.traffic = traffic;
    this.quotas = quotas;
  }

  String text() {
    agent();
    images();
    copies();
    registries();
    return text.toString();
  }

  private void agent() {
    family("build_info", "gauge", "The agent's version.");
    sample("", 1, "version", Version.NUMBER);
    family(
        "degraded",
        "gauge",
        "1 while the last attempt on an image, a copy or the engine has failed.");
    sample("", board.problems().isEmpty() ? 0 : 1);
    family("last_round_timestamp_seconds", "gauge", "When the agent last looked at all images.");
    sample("", board.roundEndedAt() == null ? 0 : board.roundEndedAt().getEpochSecond());
    family("updates_total", "counter", "Pulls and restarts that succeeded, by any door.");
    sample("", count(Event.Action.PULLED, Event.Action.UPDATED, Event.Action.RESTARTED));
    family("rollbacks_total", "counter", "Updates that were undone, by the gate or by command.");
    sample("", count(Event.Action.ROLLED_BACK));
    family("failed_updates_total", "counter", "Updates that failed, and were not undone.");
    sample("", count(Event.Action.FAILED));
  }

  private void images() {
    List<ImageReport> reports = board.entries().stream().map(StatusCache.Entry::report).toList();
    family("image_status", "gauge", "1 for the status that the image has, else 0.");
    for (ImageReport report : reports) {
      for (Status status : Status.values()) {
        sample(
            "",
            report.status() == status ? 1 : 0,
            "image",
            report.image(),
            "status",
            status.toString());
      }
    }
    family("image_quarantined", "gauge", "1 while the image's newest content is quarantined.");
    reports.forEach(
        report ->
            sample("", report.reason() == Reason.QUARANTINED ? 1 : 0, "image", report.image()));
    family(
        "stale_containers", "gauge", "Containers that run other content than their local tag has.");
    for (ImageReport report : reports) {
      sample(
          "",
          report.containers().stream().filter(ImageReport.Workload::awaitsRestart).count(),
          "image",
          report.image());
    }
  }

  private void copies() {
    family("copies_total", "counter", "Copies that were made, by any door.");
    sample("", count(Event.Action.COPIED));
    family("copy_current", "gauge", "1 where the last attempt left the target on its source.");
    for (CopyStatusCache.Entry entry : board.copies()) {
      sample(
          "",
          entry.report().status() == Status.CURRENT ? 1 : 0,
          "image",
          entry.copy().target().toString(),
          "source",
          entry.copy().source().toString());
    }
  }

  private void registries() {
    family(
        "registry_requests_total", "counter", "Requests to registries and their token services.");
    traffic
        .requests()
        .forEach(
            (kind, count) ->
                sample(
                    "",
                    count,
                    "registry",
                    kind.registry(),
                    "method",
                    kind.method(),
                    "code",
                    kind.code()));
    family("registry_request_duration_seconds", "histogram", "How long those requests took.");
    traffic
        .latencies()
        .forEach(
            (registry, latency) -> {
              for (int i = 0; i < RequestMetrics.BOUNDS.size(); i++) {
                sample(
                    "_bucket",
                    latency.within().get(i),
                    "registry",
                    registry,
                    "le",
                    RequestMetrics.BOUNDS.get(i).toString());
              }
              sample("_bucket", latency.count(), "registry", registry, "le", "+Inf");
              sample("_sum", latency.seconds(), "registry", registry);
              sample("_count", latency.count(), "registry", registry);
            });
    family("registry_quota_limit", "gauge", "The pulls that a registry allows in its window.");
    quotas.forEach((registry, quota) -> sample("", quota.limit(), "registry", registry));
    family("registry_quota_remaining", "gauge", "How many of them are left.");
    quotas.forEach((registry, quota) -> sample("", quota.remaining(), "registry", registry));
  }

  private long count(Event.Action... actions) {
    return Arrays.stream(actions).mapToLong(action -> events.getOrDefault(action, 0L)).sum();
  }

  private void family(String name, String type, String help) {
    family = "docker_digest_" + name;
    text.append("# HELP " + family + " " + help + "\n# TYPE " + family + " " + type + "\n");
  }

  /** {@code labels} alternates names and values. */
  private void sample(String suffix, Number value, String... labels) {
    StringJoiner pairs = new StringJoiner(",", "{", "}").setEmptyValue("");
    for (int i = 0; i < labels.length; i += 2) {
      pairs.add(
          labels[i]
              + "=\""
              + Text.printable(labels[i + 1]).replaceAll("[\\\\\"]", "\\\\$0")
              + "\"");
    }
    text.append(family).append(suffix).append(pairs).append(' ').append(value).append('\n');
  }
}
