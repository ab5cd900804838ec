package io.github.dockerdigest.notify;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.reconcile.ImageDetails;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.state.Outbox;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One event, in the form in which it is logged and sent as a notification.
 *
 * @param fields the event's documented JSON fields, including {@code event}
 * @param keys for deduplication: the notice is sent only if one of these has not been sent before.
 *     Without keys, it is always sent.
 */
public record Notice(ObjectNode fields, String message, List<String> keys) {
  static final String AVAILABLE = "available";

  public Notice(ObjectNode fields, String message) {
    this(fields, message, List.of());
  }

  /** Leaves out the workload's output, which can hold secrets. */
  public static Notice of(Event event) {
    ObjectNode fields = Json.object().put("event", event.action().toString());
    fields.setAll(Json.tree(event).<ObjectNode>without(List.of("action", "time", "log_lines")));
    String workloads =
        event.workloads().isEmpty() ? "" : " (" + String.join(", ", event.workloads()) + ")";
    String action = event.action().toString().replace('_', ' ');
    return new Notice(
        fields,
        action
            + " "
            + (event.image().equals(Event.ALL_IMAGES) ? "all images" : event.image().familiar())
            + workloads
            + ": "
            + event.why(),
        List.of(event.time() + " " + fields));
  }

  /**
   * The notice that an update is available. Empty unless the image has a new digest or a newer tag
   * that is neither deployed nor quarantined.
   */
  static Optional<Notice> available(ImageReport report) {
    boolean hasNewDigest =
        (report.status() == Status.OUTDATED || report.status() == Status.HELD)
            && report.reason() != Reason.QUARANTINED;
    String digest = hasNewDigest ? Objects.toString(report.remoteDigest(), null) : null;
    ImageDetails.Waiting waiting = report.details().waiting();
    boolean quarantined = !hasNewDigest && waiting != null && waiting.hold() == Reason.QUARANTINED;
    String newerTag = quarantined ? null : report.details().newerTag();
    List<String> keys =
        Stream.of(digest, newerTag)
            .filter(Objects::nonNull)
            .map(version -> report.image() + " " + version)
            .toList();
    if (keys.isEmpty()) {
      return Optional.empty();
    }
    ObjectNode fields =
        Json.object()
            .put("event", AVAILABLE)
            .put("image", report.image())
            .put("digest", digest)
            .put("newer_tag", newerTag)
            .put("reason", Objects.toString(report.reason(), null))
            .put("detail", report.detail())
            .put("command", waiting == null ? null : waiting.command());
    String name = report.reference().map(Reference::familiar).orElse(report.image());
    return Optional.of(
        new Notice(fields, "update available for " + name + ": " + report.detail(), keys));
  }

  String event() {
    return fields.path("event").asText();
  }

  boolean isNew(Outbox.Stored outbox) {
    return keys.isEmpty() || !keys.stream().allMatch(outbox::hasAnnounced);
  }
}
