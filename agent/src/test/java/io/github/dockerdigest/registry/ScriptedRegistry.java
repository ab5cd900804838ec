package io.github.dockerdigest.registry;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import mockwebserver3.Dispatcher;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.RecordedRequest;
import okhttp3.tls.HeldCertificate;

/**
 * One server that simulates every host. Through its {@link #proxy} it responds to any name, such as
 * ghcr.io, so no request leaves loopback. By default it serves one manifest without a login.
 */
public final class ScriptedRegistry implements AutoCloseable {
  /** Oddly spaced, so that writing it out again would change its digest. */
  public static final String MANIFEST = "{ \"schemaVersion\" : 2,\n\t\"manifests\" : [ ] }";

  public static final Digest DIGEST = Digest.of(MANIFEST);

  /** Returns null to leave the request to the older rules. */
  public interface Rule extends Function<RecordedRequest, MockResponse.Builder> {}

  private final MockWebServer server = new MockWebServer();
  private final List<Rule> rules =
      new CopyOnWriteArrayList<>(List.<Rule>of(ScriptedRegistry::manifest));
  private final List<RecordedRequest> requests = new CopyOnWriteArrayList<>();
  private final List<String> tunnels = new CopyOnWriteArrayList<>();
  private final RawServer proxy = new RawServer(this::relay);

  public ScriptedRegistry() {
    server.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            return answer(request).build();
          }
        });
    Unchecked.run(() -> server.start(InetAddress.getLoopbackAddress(), 0));
  }

  public ScriptedRegistry withTls(TestAuthority authority, HeldCertificate certificate) {
    server.useHttps(authority.serving(certificate).sslSocketFactory());
    return this;
  }

  public void requireClientCertificate() {
    server.requireClientAuth();
  }

  /** Handles the requests whose whole {@link #line} matches. The newest rule comes first. */
  public ScriptedRegistry on(String regex, Rule rule) {
    rules.add(0, request -> line(request).matches(regex) ? rule.apply(request) : null);
    return this;
  }

  /** Refuses API requests that lack this {@code Authorization}. */
  public ScriptedRegistry demand(String authorization, String challenge) {
    return on(
        "\\w+ [^/]+/v2/(.*/(manifests|blobs)/.*)?",
        request ->
            authorization.equals(authorization(request))
                ? null
                : status(401).addHeader("WWW-Authenticate", challenge));
  }

  public String host() {
    return "127.0.0.1:" + server.getPort();
  }

  public String proxy() {
    return proxy.host();
  }

  /** The head of the first request of each connection to the proxy. */
  List<String> tunnels() {
    return tunnels;
  }

  List<RecordedRequest> requests() {
    return requests;
  }

  List<String> lines() {
    return requests.stream().map(ScriptedRegistry::line).toList();
  }

  long count(String regex) {
    return lines().stream().filter(line -> line.matches(regex)).count();
  }

  /** Such as {@code HEAD ghcr.io/v2/team/app/manifests/latest}. */
  static String line(RecordedRequest request) {
    return request.getMethod() + " " + request.getUrl().host() + request.getUrl().encodedPath();
  }

  static String authorization(RecordedRequest request) {
    return requireNonNullElse(request.getHeaders().get("Authorization"), "");
  }

  public static MockResponse.Builder status(int code) {
    return new MockResponse.Builder().code(code);
  }

  static MockResponse.Builder json(String template, Object... arguments) {
    return status(200).body(Lab.json(template, arguments).toString());
  }

  static MockResponse.Builder redirect(String location) {
    return status(307).addHeader("Location", location);
  }

  public static MockResponse.Builder manifest(RecordedRequest request) {
    return status(200)
        .addHeader("Docker-Content-Digest", DIGEST)
        .body(request.getMethod().equals("HEAD") ? "" : MANIFEST);
  }

  @Override
  public void close() {
    proxy.close();
    server.close();
  }

  private MockResponse.Builder answer(RecordedRequest request) {
    requests.add(request);
    if (request.getMethod().startsWith("\026")) {
      return status(400);
    }
    return rules.stream()
        .map(rule -> rule.apply(request))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow();
  }

  private void relay(Socket client) throws IOException {
    tunnels.add(RawServer.head(client));
    RawServer.write(client, "HTTP/1.1 200 OK\r\n\r\n");
    RawServer.relay(client, host());
  }
}
