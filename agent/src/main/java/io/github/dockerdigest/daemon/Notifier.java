package io.github.dockerdigest.daemon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.registry.WebClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Posts notifications in order, on a separate thread, so that a slow receiver does not delay
 * updates.
 */
final class Notifier {
  private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
  private static final int QUEUE_LIMIT = 100;
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);
  private static final List<Duration> RETRY_DELAYS =
      Stream.of(0, 1, 5, 30).map(Duration::ofSeconds).toList();

  private final Supplier<Optional<URI>> address;
  private final Supplier<WebClient> client;
  private final ThreadPoolExecutor sender =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new ArrayBlockingQueue<>(QUEUE_LIMIT),
          Threads::daemon,
          (task, pool) -> LOG.warn("dropping a notification: {} are already queued", QUEUE_LIMIT));

  Notifier(Supplier<Optional<URI>> address, Supplier<WebClient> client) {
    this.address = address;
    this.client = client;
  }

  /** Slack and Mattermost show the field {@code text}. */
  void send(ObjectNode fields, String message) {
    address
        .get()
        .ifPresent(
            url -> {
              String host = hostName();
              ObjectNode body =
                  Json.object()
                      .put("schema", 1)
                      .put("text", escapeForChat(host + ": " + message))
                      .put("host", host);
              sender.execute(() -> deliver(url, body.setAll(fields)));
            });
  }

  void flush(Deadline deadline) {
    sender.shutdown();
    deadline.await(Duration.ofMillis(20), sender::isTerminated);
  }

  private void deliver(URI url, JsonNode body) {
    String outcome = "";
    for (Duration delay : RETRY_DELAYS) {
      Deadline.after(delay).sleep(delay);
      try {
        int status = client.get().post(url, body, Deadline.after(REQUEST_TIMEOUT));
        if (status / 100 == 2) {
          return;
        }
        outcome = "status " + status;
        if (status < 500 && status != 429) {
          break;
        }
      } catch (AgentException failure) {
        outcome = failure.kind().toString();
      }
    }
    LOG.warn("could not notify {} ({}); check notify-url", url.getHost(), outcome);
  }

  /**
   * The text includes image labels, which must not be able to mention a channel or add a link. See
   * https://api.slack.com/reference/surfaces/formatting#escaping
   */
  private static String escapeForChat(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("@(?=all|channel|here)", "@ ");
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
