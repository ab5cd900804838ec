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
 * Posts notifications in order, on a thread of its own, so that a slow receiver delays no update.
 */
final class Notifier {
  private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
  private static final int BACKLOG = 100;
  private static final Duration ATTEMPT = Duration.ofSeconds(10);
  private static final List<Duration> PAUSES =
      Stream.of(0, 1, 5, 30).map(Duration::ofSeconds).toList();

  private final Supplier<Optional<URI>> address;
  private final Supplier<WebClient> client;
  private final ThreadPoolExecutor sender =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new ArrayBlockingQueue<>(BACKLOG),
          Threads::daemon,
          (task, pool) -> LOG.warn("dropping a notification: {} are waiting already", BACKLOG));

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
                      .put("text", inert(host + ": " + message))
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
    for (Duration pause : PAUSES) {
      Deadline.after(pause).sleep(pause);
      try {
        int status = client.get().post(url, body, Deadline.after(ATTEMPT));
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
   * An image's labels reach the text, and must not be able to call a whole channel or add a link.
   */
  private static String inert(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("@(?=all|channel|here)", "@ ");
  }

  /** Java's own way asks DNS, which can hang. */
  private static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      return "unknown";
    }
  }
}
