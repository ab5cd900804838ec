package io.github.dockerdigest.engine;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lines;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the response to a pull, which has status 200 even if the pull then fails. */
final class PullStream {
  private static final int LINE_LIMIT = 64 << 10;

  /** The engine reports a registry's error only as text. The first match applies. */
  private enum Cause {
    QUOTA(ErrorCode.RATE_LIMITED, "toomanyrequests|too many requests", "wait, or log in"),
    LOGIN(
        ErrorCode.UNAUTHORIZED,
        "unauthorized|access denied|denied:|forbidden|no basic auth|authorization failed",
        "check the login with `docker login`"),
    CERTIFICATE(
        ErrorCode.TLS,
        "x509|tls:|https client",
        "give the engine the registry's CA in certs.d, or list the registry as insecure"),
    PLATFORM(ErrorCode.NO_PLATFORM, "no match(ing manifest| for platform)", "choose a platform"),
    CORRUPT(
        ErrorCode.BAD_RESPONSE,
        "verification failed|unexpected (commit )?(digest|size)|digest (mismatch|did not match)"
            + "|unexpected eof|short read|invalid tar|gzip:",
        "push the image again"),
    GONE(
        ErrorCode.NOT_PULLABLE,
        "not found|unknown blob|(manifest|blob) unknown",
        "push the image again"),
    NETWORK(
        ErrorCode.UNREACHABLE,
        "connection re(fused|set)|no such host|unreachable|timeout|deadline exceeded",
        "check that the engine can reach the registry"),
    OTHER(ErrorCode.ENGINE_REQUEST_FAILED, "", "see the engine's log");

    private final ErrorCode code;
    private final Pattern pattern;
    private final String advice;

    Cause(ErrorCode code, String pattern, String advice) {
      this.code = code;
      this.pattern = Pattern.compile(pattern, Pattern.CASE_INSENSITIVE);
      this.advice = advice;
    }
  }

  private record Layer(long done, long total) {}

  private final Reference image;
  private final PullProgress progress;
  private final Map<String, Layer> layers = new HashMap<>();

  PullStream(Reference image, PullProgress progress) {
    this.image = image;
    this.progress = progress;
  }

  PullStream follow(InputStream body) throws IOException {
    Lines lines = new Lines(body, LINE_LIMIT);

    for (byte[] line = lines.next(); line != null; line = lines.next()) {
      try {
        handle(Json.parse(line));

      } catch (JsonProcessingException e) {
        throw failure("its progress report is not JSON");
      }
    }
    return this;
  }

  AgentException failure(String reason) {
    Cause cause =
        Arrays.stream(Cause.values())
            .filter(candidate -> candidate.pattern.matcher(reason).find())
            .findFirst()
            .orElseThrow();
    // Blob URLs can be signed, so their query is a secret.
    String redacted = Text.printable(reason.replaceAll("(https?://[^\\s?\"]*)\\?[^\\s\"]*", "$1"));
    return new AgentException(
        cause.code,
        "the engine could not pull %s: %s; %s".formatted(image.familiar(), redacted, cause.advice));
  }

  private void handle(JsonNode message) {
    if (message.hasNonNull("errorDetail") || message.hasNonNull("error")) {
      String detail = Json.text(message.at("/errorDetail/message"));
      throw failure(detail.isEmpty() ? Json.text(message.path("error")) : detail);
    }
    String id = Json.text(message.path("id"));
    JsonNode counts = message.path("progressDetail");
    switch (Json.text(message.path("status"))) {
      case "Downloading" ->
          layers.put(id, new Layer(counts.path("current").asLong(), counts.path("total").asLong()));
      case "Download complete" ->
          layers.computeIfPresent(id, (same, layer) -> new Layer(layer.total(), layer.total()));
      default -> {}
    }
    progress.downloaded(
        image,
        layers.values().stream().mapToLong(Layer::done).sum(),
        layers.values().stream().mapToLong(Layer::total).sum());
  }
}
