package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.Headers;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends requests to the engine, each with a deadline. */
final class Transport implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);
  private static final int IDLE_CONNECTIONS = 32;

  /** Podman's service exits only once its connections are closed. */
  private static final long IDLE_SECONDS = 3;

  private static final MediaType JSON = MediaType.get("application/json");
  private static final MediaType TAR = MediaType.get("application/x-tar");

  /** Reads a response while its connection is open. */
  interface Reader<T> {
    T read(Response response) throws IOException;
  }

  private final URI address;
  private final String root;

  /** Reuses connections, and repeats a request if an engine restart has closed one. */
  private final OkHttpClient reads;

  /** A request that changes something is not safe to repeat, so each gets a new connection. */
  private final OkHttpClient changes;

  Transport(EngineAddress engine) {
    this.address = engine.uri();
    this.root = engine.httpRoot();
    this.reads = client(engine);
    this.changes =
        reads
            .newBuilder()
            .connectionPool(new ConnectionPool(0, IDLE_SECONDS, TimeUnit.SECONDS))
            .retryOnConnectionFailure(false)
            .build();
  }

  URI address() {
    return address;
  }

  <T> T send(Call call, String prefix, Deadline deadline, Reader<T> reader) {
    okhttp3.Call exchange = (call.onlyReads() ? reads : changes).newCall(request(call, prefix));
    exchange.timeout().timeout(deadline.remaining().toNanos() + 1, TimeUnit.NANOSECONDS);
    try (Response response = exchange.execute()) {
      LOG.debug("engine: {} -> {}", call, response.code());
      return reader.read(response);
    } catch (IOException e) {
      throw deadline.passed() ? timedOut(call, deadline, e) : lost(call, e);
    }
  }

  @Override
  public void close() {
    reads.connectionPool().evictAll();
  }

  private static OkHttpClient client(EngineAddress engine) {
    OkHttpClient.Builder client =
        new OkHttpClient.Builder()
            .connectionSpecs(List.of(ConnectionSpec.CLEARTEXT))
            .protocols(List.of(Protocol.HTTP_1_1))
            .connectionPool(new ConnectionPool(IDLE_CONNECTIONS, IDLE_SECONDS, TimeUnit.SECONDS))
            .proxy(Proxy.NO_PROXY)
            .followRedirects(false)
            .fastFallback(false)
            .connectTimeout(Duration.ZERO)
            .readTimeout(Duration.ZERO)
            .writeTimeout(Duration.ZERO);
    EngineAddress.Tls tls = engine.tls();
    if (engine.isUnixSocket()) {
      client
          .socketFactory(UnixSocket.factory(engine.uri().getPath()))
          .dns(any -> List.of(InetAddress.getLoopbackAddress()));
    } else if (tls != null) {
      client
          .connectionSpecs(List.of(ConnectionSpec.MODERN_TLS))
          .sslSocketFactory(tls.context().getSocketFactory(), tls.trusted());
      if (!tls.verify()) {
        client.hostnameVerifier((name, session) -> true);
      }
    }
    return client.build();
  }

  private Request request(Call call, String prefix) {
    return new Request.Builder()
        .url(root + prefix + call.target())
        .headers(Headers.of(call.headers()))
        .header("User-Agent", "docker-digest/" + Version.NUMBER)
        .header("Accept-Encoding", "identity")
        .method(call.method(), call.onlyReads() ? null : body(call.body()))
        .build();
  }

  private static RequestBody body(@Nullable JsonNode content) {
    if (content instanceof BinaryNode archive) {
      return RequestBody.create(archive.binaryValue(), TAR);
    }
    return content == null ? RequestBody.EMPTY : RequestBody.create(Json.bytes(content), JSON);
  }

  private EngineUnavailableException timedOut(Call call, Deadline deadline, IOException thrown) {
    String message =
        "could not %s: the engine at %s did not finish within %s; see whether `docker info` answers, or allow more time"
            .formatted(call.action(), address, deadline);
    return new EngineUnavailableException(ErrorCode.ENGINE_TIMEOUT, message, false, thrown);
  }

  private EngineUnavailableException lost(Call call, Throwable thrown) {
    String cause = Text.cause(thrown);
    String lower = cause.toLowerCase(Locale.ROOT);
    boolean absent = thrown instanceof ConnectException || lower.contains("no such file");
    String advice =
        lower.contains("permission denied")
            ? "run as root or as a member of the group docker"
            : lower.matches(".*(certif|signature).*")
                ? "check ca.pem, cert.pem and key.pem in DOCKER_CERT_PATH or the context"
                : "start Docker, or point DOCKER_HOST at it";
    String message =
        "could not %s: no answer from the engine at %s (%s); %s"
            .formatted(call.action(), address, cause, advice);
    return new EngineUnavailableException(ErrorCode.ENGINE_UNREACHABLE, message, absent, thrown);
  }
}
