package io.github.dockerdigest.daemon;

import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Handles a registry's push notification. A caller can only trigger a check of tags that the agent
 * already watches.
 */
final class Webhook {
  private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
  private static final int BODY_LIMIT = 256 << 10;
  private static final int SECRET_LIMIT = 4096;
  private static final int BURST = 20;
  private static final long REFILL_NANOS = Duration.ofSeconds(1).toNanos();

  private final Supplier<Optional<Path>> secretFile;
  private final Supplier<List<Reference>> watchedTags;
  private final Consumer<List<Reference>> check;
  private long bucketFullAt = System.nanoTime();

  Webhook(
      Supplier<Optional<Path>> secretFile,
      Supplier<List<Reference>> watchedTags,
      Consumer<List<Reference>> check) {
    this.secretFile = secretFile;
    this.watchedTags = watchedTags;
    this.check = check;
  }

  void requireReadableSecret() {
    secretFile.get().ifPresent(Webhook::secret);
  }

  HttpApiServer.Response receive(HttpExchange exchange) throws IOException {
    Optional<String> secret;
    try {
      secret = secretFile.get().map(Webhook::secret);
    } catch (AgentException failure) {
      LOG.warn("{}", failure.getMessage());
      return new HttpApiServer.Response(503, "the secret cannot be read; see the agent's log\n");
    }
    if (secret.isEmpty()) {
      return new HttpApiServer.Response(404, "webhooks are off; set webhook-secret-file\n");
    }
    byte[] body = exchange.getRequestBody().readNBytes(BODY_LIMIT + 1);
    if (body.length > BODY_LIMIT) {
      return new HttpApiServer.Response(413, "the body is larger than 256 KiB\n");
    }
    Function<String, String> header =
        name -> requireNonNullElse(exchange.getRequestHeaders().getFirst(name), "");
    String query = requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
    if (!WebhookAuth.accepts(secret.get(), header, query, body)) {
      return new HttpApiServer.Response(401, "the secret is missing or wrong\n");
    }
    List<Reference> images =
        watchedTags.get().stream().filter(PushEvent.imageFilter(body)).toList();
    if (!images.isEmpty()) {
      if (!tryAcquire()) {
        exchange.getResponseHeaders().set("Retry-After", "1");
        return new HttpApiServer.Response(429, "too many checks; wait a second\n");
      }
      check.accept(images);
    }
    return new HttpApiServer.Response(202, "images to check: " + images.size() + "\n");
  }

  /**
   * A token bucket. Only requests that trigger a check take a token, so unauthenticated requests
   * and unrelated events cannot empty it.
   */
  private synchronized boolean tryAcquire() {
    long now = System.nanoTime();
    long refillTime = Math.max(0, bucketFullAt - now) + REFILL_NANOS;
    if (refillTime > BURST * REFILL_NANOS) {
      return false;
    }
    bucketFullAt = now + refillTime;
    return true;
  }

  /** Reads the file for each request, so that the secret can change without a reload. */
  private static String secret(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      // Some editors begin a file with a byte order mark, which this reader skips.
      StringWriter text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(input.readNBytes(SECRET_LIMIT))).transferTo(text);
      String secret = text.toString().strip();
      if (secret.isEmpty()) {
        throw new IOException("it is empty");
      }
      return secret;
    } catch (IOException e) {
      throw new AgentException(
          ErrorCode.WEBHOOK_SECRET_UNREADABLE,
          "could not read the webhook secret in %s: %s; write one with `openssl rand -hex 32`"
              .formatted(file, Text.cause(e)));
    }
  }
}
