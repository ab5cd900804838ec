package io.github.dockerdigest.engine;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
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

/** Reads the reply to a pull, whose status is 200 even where the pull then fails. */
final class PullStream {
  private static final int LINE_LIMIT = 64 << 10;

  /** The engine passes on a registry's failure as text alone. The first match decides. */
  private enum Symptom {
    QUOTA(ErrorKind.RATE_LIMITED, "toomanyrequests|too many requests", "wait, or log in"),
    LOGIN(
        ErrorKind.UNAUTHORIZED,
        "unauthorized|access denied|denied:|forbidden|no basic auth|authorization failed",
        "check the login with `docker login`"),
    CERTIFICATE(
        ErrorKind.TLS,
        "x509|tls:|https client",
        "give the engine the registry's CA in certs.d, or list the registry as insecure"),
    PLATFORM(ErrorKind.NO_PLATFORM, "no match(ing manifest| for platform)", "choose a platform"),
    CORRUPT(
        ErrorKind.BAD_RESPONSE,
        "verification failed|unexpected (commit )?(digest|size)|digest (mismatch|did not match)"
            + "|unexpected eof|short read|invalid tar|gzip:",
        "push the image again"),
    GONE(
        ErrorKind.NOT_PULLABLE,
        "not found|unknown blob|(manifest|blob) unknown",
        "push the image again"),
    NETWORK(
        ErrorKind.UNREACHABLE,
        "connection re(fused|set)|no such host|unreachable|timeout|deadline exceeded",
        "check that the engine can reach the registry"),
    OTHER(ErrorKind.ENGINE, "", "see the engine's log");

    private final ErrorKind kind;
    private final Pattern words;
    private final String remedy;

    Symptom(ErrorKind kind, String words, String remedy) {
      this.kind = kind;
      this.words = Pattern.compile(words, Pattern.CASE_INSENSITIVE);
      this.remedy = remedy;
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

  /** Reads to the end, and gives the number of messages. */
  int follow(InputStream body) throws IOException {
    Lines lines = new Lines(body, LINE_LIMIT);
    int messages = 0;
    for (byte[] line = lines.next(); line != null; line = lines.next()) {
      try {
        note(Json.parse(line));
        messages++;
      } catch (JsonProcessingException e) {
        throw failure("its progress report is not JSON");
      }
    }
    return messages;
  }

  AgentException failure(String reason) {
    Symptom symptom =
        Arrays.stream(Symptom.values())
            .filter(candidate -> candidate.words.matcher(reason).find())
            .findFirst()
            .orElseThrow();
    // Blobs come from signed addresses, whose query is a secret.
    String shown = Text.printable(reason.replaceAll("(https?://[^\\s?\"]*)\\?[^\\s\"]*", "$1"));
    return new AgentException(
        symptom.kind,
        "the engine could not pull %s: %s; %s".formatted(image.familiar(), shown, symptom.remedy));
  }

  private void note(JsonNode message) {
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
