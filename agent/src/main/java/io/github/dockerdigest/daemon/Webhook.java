package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import java.io.IOException;
import java.io.InputStream;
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

/** Lets a registry say that it is worth looking now. All that a caller can cause is a check. */
final class Webhook {
  private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
  private static final int BODY_LIMIT = 256 << 10;
  private static final int SECRET_LIMIT = 4096;
  private static final int BURST = 20;
  private static final long REFILL_NANOS = Duration.ofSeconds(1).toNanos();

  private final Supplier<Optional<Path>> secretFile;
  private final Supplier<List<Reference>> followed;
  private final Consumer<List<Reference>> check;
  private long bucketFullAt = System.nanoTime();

  Webhook(
      Supplier<Optional<Path>> secretFile,
      Supplier<List<Reference>> followed,
      Consumer<List<Reference>> check) {
    this.secretFile = secretFile;
    this.followed = followed;
    this.check = check;
  }

  void requireReadableSecret() {
    secretFile.get().ifPresent(Webhook::secret);
  }

  HttpApiServer.Answer receive(HttpExchange exchange) throws IOException {
    Optional<String> secret;
    try {
      secret = secretFile.get().map(Webhook::secret);
    } catch (AgentException failure) {
      LOG.warn("{}", failure.getMessage());
      return new HttpApiServer.Answer(503, "the secret cannot be read; see the agent's log\n");
    }
    if (secret.isEmpty()) {
      return new HttpApiServer.Answer(404, "webhooks are off; set webhook-secret-file\n");
    }
    byte[] body = exchange.getRequestBody().readNBytes(BODY_LIMIT + 1);
    if (body.length > BODY_LIMIT) {
      return new HttpApiServer.Answer(413, "a body has 256 KiB at most\n");
    }
    Function<String, String> header =
        name -> requireNonNullElse(exchange.getRequestHeaders().getFirst(name), "");
    String query = requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
    if (!WebhookAuth.knows(secret.get(), header, query, body)) {
      return new HttpApiServer.Answer(401, "the secret is missing or wrong\n");
    }
    List<Reference> images = followed.get().stream().filter(PushNotice.read(body)).toList();
    if (!images.isEmpty()) {
      if (!takeTurn()) {
        exchange.getResponseHeaders().set("Retry-After", "1");
        return new HttpApiServer.Answer(429, "too many checks; wait a second\n");
      }
      check.accept(images);
    }
    return new HttpApiServer.Answer(202, "images to check: " + images.size() + "\n");
  }

  /**
   * Only checks count, so neither a stranger nor a registry's other events can use up the turns.
   */
  private synchronized boolean takeTurn() {
    long now = System.nanoTime();
    long debt = Math.max(0, bucketFullAt - now) + REFILL_NANOS;
    if (debt > BURST * REFILL_NANOS) {
      return false;
    }
    bucketFullAt = now + debt;
    return true;
  }

  /** Read for each request, so that it can be changed without a reload. */
  private static String secret(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      String secret =
          new String(input.readNBytes(SECRET_LIMIT), UTF_8).replace("\uFEFF", "").strip();
      if (secret.isEmpty()) {
        throw new IOException("it is empty");
      }
      return secret;
    } catch (IOException e) {
      throw new AgentException(
          ErrorKind.CONFIG,
          "could not read the webhook secret in %s: %s; write one with `openssl rand -hex 32`"
              .formatted(file, Text.cause(e)));
    }
  }
}
