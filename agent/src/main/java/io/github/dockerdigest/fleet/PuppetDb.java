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
import io.github.dockerdigest.base.ErrorKind;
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

/** PuppetDB's query API. As for Puppet, each server is tried in turn, and none through a proxy. */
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

  /** {@code certificates} is asked only where a server has HTTPS. */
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

  /** Hands over the rows of a PQL or AST query as they arrive, and gives the server's time. */
  Instant query(Object query, Consumer<JsonNode> rows) {
    List<AgentException> failures = new ArrayList<>();
    for (URI server : servers) {
      LOG.debug("asking PuppetDB at {}: {}", server, Text.printable(query.toString()));
      try (Response response = http.newCall(request(server, query)).execute()) {
        if (response.isSuccessful()) {
          return read(server, response, rows);
        }
        failures.add(refusal(server, response));
      } catch (IOException e) {
        failures.add(fault(server, e));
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

  /** Once rows have been handed over, another server cannot take over. */
  private static Instant read(URI server, Response response, Consumer<JsonNode> rows) {
    try (JsonParser parser = ROWS.createParser(response.body().byteStream())) {
      Instant time = response.headers().getInstant("Date");
      if (parser.nextToken() != JsonToken.START_ARRAY) {
        throw failure(ErrorKind.BAD_RESPONSE, server, "its answer is no list; check the address");
      }
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        rows.accept(ROWS.readTree(parser));
      }
      return time == null ? Instant.ofEpochMilli(response.receivedResponseAtMillis()) : time;
    } catch (IOException e) {
      throw fault(server, e);
    }
  }

  private static AgentException refusal(URI server, Response response) throws IOException {
    String said = response.code() + " " + Text.printable(response.peekBody(ERROR_LIMIT).string());
    return switch (response.code()) {
      case 400 -> failure(ErrorKind.CONFIG, server, "it refused the query: " + said);
      case 401, 403 ->
          failure(
              ErrorKind.UNAUTHORIZED,
              server,
              said + "; add this node to its certificate-allowlist");
      default -> failure(ErrorKind.BAD_RESPONSE, server, said + "; see its log");
    };
  }

  private static AgentException fault(URI server, IOException e) {
    if (e instanceof JsonProcessingException) {
      return failure(ErrorKind.BAD_RESPONSE, server, "its answer is not whole JSON; see its log");
    }
    if (e instanceof SSLException) {
      return failure(
          ErrorKind.TLS,
          server,
          Text.cause(e) + "; use a name in its certificate, and certificates from the same CA");
    }
    return e instanceof InterruptedIOException
        ? failure(ErrorKind.TIMEOUT, server, "no answer in time; check it, or raise --timeout")
        : failure(ErrorKind.UNREACHABLE, server, Text.cause(e) + "; check that it runs");
  }

  private static AgentException failure(ErrorKind kind, URI server, String why) {
    return new AgentException(kind, "could not ask PuppetDB at " + server + ": " + why);
  }
}
