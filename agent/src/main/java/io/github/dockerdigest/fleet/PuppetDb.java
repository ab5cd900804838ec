package io.github.dockerdigest.fleet;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.dockerdigest.auth.TlsFiles;
import io.github.dockerdigest.auth.TrustManagers;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import okhttp3.ConnectionSpec;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client for PuppetDB's query API. Like Puppet, it tries each server in turn and uses no proxy.
 */
public final class PuppetDb implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PuppetDb.class);
  private static final Duration CONNECT = Duration.ofSeconds(5);
  private static final int ERROR_LIMIT = 4096;
  private static final ObjectMapper ROWS =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxDocumentLength(256 << 20).build())
              .build());

  private final List<URI> servers;
  private final OkHttpClient http;

  /** {@code certificates} is called only if a server uses HTTPS. */
  public PuppetDb(
      List<URI> servers, Supplier<TlsFiles> certificates, TrustManagers system, Duration timeout) {
    OkHttpClient.Builder builder =
        new OkHttpClient.Builder()
            .proxy(Proxy.NO_PROXY)
            .followRedirects(false)
            .connectTimeout(CONNECT)
            .readTimeout(timeout)
            .callTimeout(timeout);
    if (servers.stream().anyMatch(server -> server.getScheme().equals("https"))) {
      TlsFiles files = certificates.get();
      TrustManagers trusted = files.insteadOf(system);
      builder.sslSocketFactory(files.context(trusted).getSocketFactory(), trusted);
    } else {
      builder.connectionSpecs(List.of(ConnectionSpec.CLEARTEXT));
    }
    this.servers = servers;
    this.http = builder.build();
  }

  /** Streams the rows of a PQL or AST query, and returns the server's time. */
  Instant query(Object query, Consumer<JsonNode> rows) {
    List<AgentException> failures = new ArrayList<>();
    for (URI server : servers) {
      LOG.debug("asking PuppetDB at {}: {}", server, Text.printable(query.toString()));
      try (Response response = http.newCall(request(server, query)).execute()) {
        if (response.isSuccessful()) {
          return read(server, response, rows);
        }
        failures.add(statusError(server, response));
      } catch (IOException e) {
        failures.add(ioError(server, e));
      }
    }
    throw failures.get(0);
  }

  @Override
  public void close() {
    http.connectionPool().evictAll();
  }

  private static Request request(URI server, Object query) {
    return new Request.Builder()
        .url(HttpUrl.get(server.toString()).newBuilder().addPathSegments("pdb/query/v4").build())
        .header("User-Agent", "docker-digest/" + Version.NUMBER)
        .post(
            RequestBody.create(
                Json.bytes(Map.of("query", query)), MediaType.get("application/json")))
        .build();
  }

  /**
   * An error here is not retried on another server, because some rows may already have been
   * consumed.
   */
  private static Instant read(URI server, Response response, Consumer<JsonNode> rows) {
    try (JsonParser parser = ROWS.createParser(response.body().byteStream())) {
      Instant time = response.headers().getInstant("Date");
      if (parser.nextToken() != JsonToken.START_ARRAY) {
        throw failure(
            ErrorCode.BAD_RESPONSE, server, "the response is not a JSON array; check the address");
      }
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        rows.accept(ROWS.readTree(parser));
      }
      return time == null ? Instant.ofEpochMilli(response.receivedResponseAtMillis()) : time;
    } catch (IOException e) {
      throw ioError(server, e);
    }
  }

  private static AgentException statusError(URI server, Response response) throws IOException {
    String status = response.code() + " " + Text.printable(response.peekBody(ERROR_LIMIT).string());
    return switch (response.code()) {
      case 400 -> failure(ErrorCode.INVALID_QUERY, server, "it refused the query: " + status);
      case 401, 403 ->
          failure(
              ErrorCode.UNAUTHORIZED,
              server,
              status + "; add this node to its certificate-allowlist");
      default -> failure(ErrorCode.BAD_RESPONSE, server, status + "; see its log");
    };
  }

  private static AgentException ioError(URI server, IOException e) {
    if (e instanceof JsonProcessingException) {
      return failure(
          ErrorCode.BAD_RESPONSE, server, "the response is truncated or is not JSON; see its log");
    }
    if (e instanceof SSLException) {
      return failure(
          ErrorCode.TLS,
          server,
          Text.cause(e) + "; use a name in its certificate, and certificates from the same CA");
    }
    return e instanceof InterruptedIOException
        ? failure(
            ErrorCode.PUPPETDB_TIMEOUT,
            server,
            "the request timed out; check it, or raise --timeout")
        : failure(ErrorCode.PUPPETDB_UNREACHABLE, server, Text.cause(e) + "; check that it runs");
  }

  private static AgentException failure(ErrorCode code, URI server, String why) {
    return new AgentException(code, "could not query PuppetDB at " + server + ": " + why);
  }
}
