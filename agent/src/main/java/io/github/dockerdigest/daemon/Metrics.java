package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.registry.Quota;
import io.github.dockerdigest.registry.RequestMetrics;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The body of {@code /metrics}. See https://prometheus.io/docs/instrumenting/exposition_formats/
 */
final class Metrics {
  private static final String PREFIX = "docker_digest_";

  private final MetricSnapshots.Builder metrics = MetricSnapshots.builder();

  private Metrics() {}

  static String render(
      StatusCache.Snapshot status,
      Map<Event.Action, Long> events,
      RequestMetrics requests,
      Map<String, Quota> quotas) {
    Metrics page = new Metrics();
    page.addAgent(status);
    page.addEvents(events);
    page.addImages(status.reports().values());
    page.addCopies(status.copies());
    page.addRequests(requests);
    page.addQuotas(quotas);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, page.metrics.build());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString(UTF_8);
  }

  private void addAgent(StatusCache.Snapshot status) {
    Instant checked = status.checkEndedAt();
    gauge("build_info", "The agent's version.", Map.of(Labels.of("version", Version.NUMBER), 1));
    gauge(
        "degraded",
        "1 if the last attempt on an image, a copy or the engine failed.",
        Map.of(Labels.EMPTY, status.problems().isEmpty() ? 0 : 1));
    gauge(
        "last_round_timestamp_seconds",
        "When the agent last checked all images.",
        Map.of(Labels.EMPTY, checked == null ? 0 : checked.getEpochSecond()));
  }

  private void addEvents(Map<Event.Action, Long> events) {
    counter(
        "updates_total",
        "Successful pulls and restarts, by any caller.",
        total(events, Event.Action.PULLED, Event.Action.UPDATED, Event.Action.RESTARTED));
    counter(
        "rollbacks_total",
        "Rollbacks, automatic or by command.",
        total(events, Event.Action.ROLLED_BACK));
    counter(
        "failed_updates_total",
        "Updates that failed and were not rolled back.",
        total(events, Event.Action.FAILED));
    counter("copies_total", "Completed copies, by any caller.", total(events, Event.Action.COPIED));
  }

  private void addImages(Collection<ImageReport> reports) {
    Map<Labels, Number> statuses = new HashMap<>();

    for (ImageReport report : reports) {
      Labels image = Labels.of("image", Text.printable(report.image()));
      for (Status status : Status.values()) {
        statuses.put(image.add("status", status.toString()), report.status() == status ? 1 : 0);
      }
    }
    gauge("image_status", "1 for the image's status, and 0 for the others.", statuses);
    gauge(
        "image_quarantined",
        "1 if the image's newest content is quarantined.",
        byImage(reports, report -> report.reason() == Reason.QUARANTINED ? 1 : 0));
    Map<Labels, Number> newerTags = new HashMap<>();
    for (ImageReport report : reports) {
      Optional.ofNullable(report.details().newerTag())
          .ifPresent(tag -> newerTags.put(Labels.of("image", report.image(), "newer_tag", tag), 1));
    }
    gauge("image_newer_tag", "1 for the best higher version in the image's range.", newerTags);
    gauge(
        "stale_containers",
        "Containers whose content differs from their local tag.",
        byImage(
            reports,
            report ->
                report.containers().stream().filter(ImageReport.Workload::awaitsRestart).count()));
    gauge(
        "down_workloads",
        "Workloads that have failed since their update, and are still failing.",
        byImage(reports, report -> report.workloads(ImageReport.Workload::down).size()));
    gauge(
        "quarantined_workloads",
        "Workloads that run quarantined content.",
        byImage(reports, report -> report.workloads(ImageReport.Workload::quarantined).size()));
    gauge(
        "image_on_probation",
        "1 if a failure of the last update would be rolled back.",
        byImage(reports, report -> report.probationUntil() == null ? 0 : 1));
  }

  private static Map<Labels, Number> byImage(
      Collection<ImageReport> reports, Function<ImageReport, Number> value) {
    Map<Labels, Number> values = new HashMap<>();
    reports.forEach(
        report ->
            values.put(Labels.of("image", Text.printable(report.image())), value.apply(report)));
    return values;
  }

  private void addCopies(List<CopyStatusCache.Entry> copies) {
    Map<Labels, Number> current = new HashMap<>();
    for (CopyStatusCache.Entry entry : copies) {
      Copy copy = entry.copy();
      current.put(
          Labels.of("image", copy.target().toString(), "source", copy.source().toString()),
          entry.report().status() == Status.CURRENT ? 1 : 0);
    }
    gauge("copy_current", "1 if the target matched its source after the last attempt.", current);
  }

  private void addRequests(RequestMetrics requests) {
    Map<Labels, Number> counts = new HashMap<>();
    requests
        .requests()
        .forEach(
            (kind, count) ->
                counts.put(
                    Labels.of(
                        "registry", kind.registry(), "method", kind.method(), "code", kind.code()),
                    count));
    counter("registry_requests_total", "Requests to registries and their token services.", counts);

    HistogramSnapshot.Builder durations =
        HistogramSnapshot.builder()
            .name(PREFIX + "registry_request_duration_seconds")
            .help("The duration of requests to registries.");
    requests
        .latencies()
        .forEach((registry, latency) -> durations.dataPoint(histogram(registry, latency)));
    metrics.metricSnapshot(durations.build());
  }

  private void addQuotas(Map<String, Quota> quotas) {
    Map<Labels, Number> limits = new HashMap<>();
    Map<Labels, Number> remaining = new HashMap<>();
    quotas.forEach(
        (registry, quota) -> {
          limits.put(Labels.of("registry", registry), quota.limit());
          remaining.put(Labels.of("registry", registry), quota.remaining());
        });
    gauge("registry_quota_limit", "The pulls that a registry allows in its window.", limits);
    gauge("registry_quota_remaining", "The pulls that are left in that window.", remaining);
  }

  /** The latencies are cumulative, but the library takes the count of each bucket alone. */
  private static HistogramDataPointSnapshot histogram(
      String registry, RequestMetrics.Latency latency) {
    ClassicHistogramBuckets.Builder buckets = ClassicHistogramBuckets.builder();
    long previousCumulative = 0;
    for (int i = 0; i < RequestMetrics.BOUNDS.size(); i++) {
      buckets.bucket(RequestMetrics.BOUNDS.get(i), latency.within().get(i) - previousCumulative);
      previousCumulative = latency.within().get(i);
    }
    buckets.bucket(Double.POSITIVE_INFINITY, latency.count() - previousCumulative);
    return HistogramDataPointSnapshot.builder()
        .labels(Labels.of("registry", registry))
        .classicHistogramBuckets(buckets.build())
        .sum(latency.seconds())
        .build();
  }

  private static Map<Labels, Number> total(
      Map<Event.Action, Long> events, Event.Action... actions) {
    return Map.of(
        Labels.EMPTY,
        Arrays.stream(actions).mapToLong(action -> events.getOrDefault(action, 0L)).sum());
  }

  private void gauge(String name, String help, Map<Labels, Number> values) {
    GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(PREFIX + name).help(help);
    values.forEach(
        (labels, value) ->
            gauge.dataPoint(new GaugeDataPointSnapshot(value.doubleValue(), labels, null)));
    metrics.metricSnapshot(gauge.build());
  }

  private void counter(String name, String help, Map<Labels, Number> values) {
    CounterSnapshot.Builder counter = CounterSnapshot.builder().name(PREFIX + name).help(help);
    values.forEach(
        (labels, value) ->
            counter.dataPoint(new CounterDataPointSnapshot(value.doubleValue(), labels, null, 0)));
    metrics.metricSnapshot(counter.build());
  }
}
