package io.github.dockerdigest.notify;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.spec.Caller;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;

/** Builds the JSON body of a notification. Slack and Mattermost show the field {@code text}. */
record Payloads(String host, Instant time) {
  private static final int LINE_LIMIT = 20;
  private static final int EVENT_LIMIT = 200;

  static Payloads at(Instant time) {
    return new Payloads(hostName(), time.truncatedTo(ChronoUnit.SECONDS));
  }

  ObjectNode of(Notice notice) {
    ObjectNode body =
        Json.object()
            .put("schema", 1)
            .put("text", escapeForChat(host + ": " + notice.message()))
            .put("host", host);
    body.setAll(notice.fields());
    return body.put("time", time.toString());
  }

  /**
   * Combines a run's notices into one body. A single notice is sent as it is, for receivers that do
   * not handle summaries.
   */
  ObjectNode summary(List<Notice> notices, Caller caller) {
    if (notices.size() == 1) {
      return of(notices.get(0));
    }
    String lines =
        notices.stream()
            .limit(LINE_LIMIT)
            .map(notice -> "\n- " + notice.message())
            .collect(Collectors.joining());
    int hidden = notices.size() - LINE_LIMIT;
    ObjectNode fields =
        Json.object()
            .put("event", "summary")
            .put("by", caller.toString())
            .put("count", notices.size());
    fields.putArray("events").addAll(notices.stream().limit(EVENT_LIMIT).map(this::of).toList());
    return of(
        new Notice(
            fields,
            notices.size() + " events" + lines + (hidden > 0 ? "\nand " + hidden + " more" : "")));
  }

  /**
   * The text includes image labels, which must not be able to mention a channel or add a link. See
   * https://api.slack.com/reference/surfaces/formatting#escaping
   */
  private static String escapeForChat(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("@(?=all|channel|everyone|here)", "@ ");
  }

  /** {@code InetAddress.getLocalHost} would do a DNS lookup, which can hang. */
  private static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      return "unknown";
    }
  }
}
