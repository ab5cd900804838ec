package io.github.dockerdigest.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to the engine (Docker or Podman) at its own API version, which can change with an
 * upgrade. Only at that version does {@code docker inspect} output include every setting that is
 * needed to recreate a container. See https://docs.docker.com/reference/api/engine/
 */
final class Api implements AutoCloseable {
  private static final int BODY_LIMIT = 32 << 20;
  private static final int ERROR_LIMIT = 64 << 10;

  /** The response to {@code /_ping}. A new instance means that the engine may have restarted. */
  record Ping(ApiVersion version, boolean podman) {}

  private final Transport transport;
  private final Duration timeout;
  private volatile @Nullable Ping ping;

  Api(EngineAddress address, Duration timeout) {
    this.transport = new Transport(address);
    this.timeout = timeout;
  }

  URI address() {
    return transport.address();
  }

  Duration timeout() {
    return timeout;
  }

  Ping ping() {
    return cachedPing(Deadline.after(timeout));
  }

  Ping cachedPing(Deadline deadline) {
    Ping known = ping;
    return known == null ? sendPing(deadline) : known;
  }

  Ping sendPing(Deadline deadline) {
    Ping fresh =
        transport.send(Call.to("reach Docker", "GET", "/_ping"), "", deadline, this::readPing);
    ping = fresh;
    return fresh;
  }

  JsonNode json(Call call) {
    return stream(call, body -> parse(call, body));
  }

  /** One header of the response; empty if it is absent. */
  Optional<String> header(Call call, String name) {
    return transport.send(
        call,
        "/v" + ping().version(),
        Deadline.after(timeout),
        response -> Optional.ofNullable(response.header(name)));
  }

  /**
   * Sends the request at an older API version, for a field that the engine's own version no longer
   * has.
   */
  JsonNode jsonAt(ApiVersion older, Call call) {
    return send(call, older, body -> parse(call, body));
  }

  /** Empty if the object does not exist. */
  Optional<JsonNode> find(Call call) {
    try {
      return Optional.of(json(call));
    } catch (EngineRefusal refusal) {
      if (refusal.isForAbsentObject()) {
        return Optional.empty();
      }
      throw refusal;
    }
  }

  <T> T stream(Call call, BodyReader<T> reader) {
    ApiVersion apiVersion = ping().version();
    try {
      return send(call, apiVersion, reader);
    } catch (EngineRefusal refusal) {
      if (refusal.status() != 400 || !refusal.reason().matches(".*version.* too (old|new).*")) {
        throw refusal;
      }
      return send(call, sendPing(Deadline.after(timeout)).version(), reader);
    } catch (EngineUnavailableException lost) {
      ping = null;
      throw lost;
    }
  }

  @Override
  public void close() {
    transport.close();
  }

  /** Reads the body of a successful response. */
  interface BodyReader<T> {
    T read(InputStream body) throws IOException;
  }

  private <T> T send(Call call, ApiVersion apiVersion, BodyReader<T> reader) {
    return transport.send(
        call,
        "/v" + apiVersion,
        Deadline.after(requireNonNullElse(call.timeout(), timeout)),
        response -> {
          if (!versionOf(response).orElse(apiVersion).equals(apiVersion)) {
            ping = null;
          }
          if (response.code() >= 400) {
            throw new EngineRefusal(call.action(), response.code(), reason(response));
          }
          return reader.read(response.body().byteStream());
        });
  }

  private Ping readPing(Response response) throws IOException {
    Optional<ApiVersion> version = versionOf(response);
    if (version.isEmpty()) {
      throw new AgentException(
          ErrorCode.ENGINE_BAD_RESPONSE,
          "%s does not answer as a Docker engine (%s); check DOCKER_HOST and the Docker context"
              .formatted(transport.address(), reason(response)));
    }
    return new Ping(version.get(), response.header("Libpod-API-Version") != null);
  }

  private static JsonNode parse(Call call, InputStream body) throws IOException {
    byte[] bytes = body.readNBytes(BODY_LIMIT + 1);
    if (bytes.length > BODY_LIMIT) {
      throw unreadable(call, "its answer is over 32 MiB");
    }
    try {
      return Json.parse(bytes);
    } catch (JsonProcessingException e) {
      throw unreadable(call, "its answer is not JSON");
    }
  }

  private static Optional<ApiVersion> versionOf(Response response) {
    return ApiVersion.parse(response.header("Api-Version"));
  }

  private static String reason(Response response) throws IOException {
    byte[] body = response.body().byteStream().readNBytes(ERROR_LIMIT);
    String message;
    try {
      message = Json.text(Json.parse(body).path("message"));
    } catch (JsonProcessingException e) {
      message = new String(body, UTF_8);
    }
    return message.isBlank() ? "status " + response.code() : Text.printable(message);
  }

  private static AgentException unreadable(Call call, String why) {
    return new AgentException(
        ErrorCode.ENGINE_BAD_RESPONSE,
        "the engine could not " + call.action() + ": " + why + "; see the engine's log");
  }
}
