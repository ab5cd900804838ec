package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.node.BinaryNode;
import com.github.dockerjava.httpclient5.ApacheDockerHttpClient;
import com.github.dockerjava.transport.DockerHttpClient;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.base.Version;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends requests to the engine, each with a deadline. */
final class Transport implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

  /** Each pull and each event stream holds a connection, and must not delay an update's calls. */
  private static final int CONNECTIONS = 256;

  private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

  /** Reads a response while its connection is open. */
  interface Reader<T> {
    T read(DockerHttpClient.Response response) throws IOException;
  }

  private final URI address;
  private final DockerHttpClient client;
  // A read from a unix socket has no time-out, so calls run on threads that can be interrupted.
  private final ExecutorService callers = Executors.newCachedThreadPool(Threads::daemon);

  Transport(EngineAddress engine) {
    this.address = engine.uri();
    SSLContext tls = address.getScheme().equals("unix") ? new NoTls() : engine.tls();
    this.client =
        new ApacheDockerHttpClient.Builder()
            .dockerHost(address)
            .sslConfig(tls == null ? null : () -> tls)
            .maxConnections(CONNECTIONS)
            .responseTimeout(LONGEST_SILENCE)
            .build();
  }

  URI address() {
    return address;
  }

  <T> T send(Call call, String prefix, Deadline deadline, Reader<T> reader) {
    Future<T> reply = callers.submit(() -> exchange(call, prefix, reader));
    try {
      return reply.get(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      String message =
          "could not %s: the engine at %s did not finish within %s; see whether `docker info` answers, or allow more time"
              .formatted(call.action(), address, deadline);
      throw new EngineUnavailableException(ErrorCode.ENGINE_TIMEOUT, message, false, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new EngineUnavailableException(
          ErrorCode.ENGINE_UNREACHABLE,
          "could not " + call.action() + ": the agent was interrupted",
          false,
          e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof AgentException failure ? failure : lost(call, e);
    } finally {
      reply.cancel(true);
    }
  }

  @Override
  public void close() {
    callers.shutdownNow();
    try {
      client.close();
    } catch (IOException e) {
      LOG.debug("closing the engine's connections: {}", Text.cause(e));
    }
  }

  private <T> T exchange(Call call, String prefix, Reader<T> reader) throws IOException {
    // A pooled connection would be dead after an engine restart, and a POST is not safe to repeat.
    DockerHttpClient.Request.Builder request =
        DockerHttpClient.Request.builder()
            .method(call.method())
            .path(prefix + call.target())
            .putAllHeaders(call.headers())
            .putHeader("Connection", "close")
            .putHeader("User-Agent", "docker-digest/" + Version.NUMBER);
    if (call.body() instanceof BinaryNode archive) {
      request.putHeader("Content-Type", "application/x-tar").bodyBytes(archive.binaryValue());
    } else if (call.body() != null) {
      request.putHeader("Content-Type", "application/json").bodyBytes(Json.bytes(call.body()));
    }
    try (DockerHttpClient.Response response = client.execute(request.build())) {
      LOG.debug("engine: {} -> {}", call, response.getStatusCode());
      return reader.read(response);
    }
  }

  private EngineUnavailableException lost(Call call, Throwable thrown) {
    String cause = Text.cause(thrown);
    String lower = cause.toLowerCase(Locale.ROOT);
    boolean absent =
        Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .anyMatch(ConnectException.class::isInstance)
            || lower.contains("no such file");
    String remedy =
        lower.contains("permission denied")
            ? "run as root or as a member of the group docker"
            : lower.contains("certif") || lower.contains("signature")
                ? "check ca.pem, cert.pem and key.pem in DOCKER_CERT_PATH or the context"
                : "start Docker, or point DOCKER_HOST at it";
    String message =
        "could not %s: no answer from the engine at %s (%s); %s"
            .formatted(call.action(), address, cause, remedy);
    return new EngineUnavailableException(ErrorCode.ENGINE_UNREACHABLE, message, absent, thrown);
  }

  /**
   * Without an SSL context, the client initializes the JDK's TLS, which takes a tenth of the time
   * of a check. On a unix socket the context is never used.
   */
  private static final class NoTls extends SSLContext {
    NoTls() {
      super(null, null, "none");
    }
  }
}
