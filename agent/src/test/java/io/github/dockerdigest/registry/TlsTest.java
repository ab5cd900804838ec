package io.github.dockerdigest.registry;

import static io.github.dockerdigest.registry.ScriptedRegistry.redirect;
import static io.github.dockerdigest.registry.ScriptedRegistry.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.lab.Lab;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsTest extends RegistryFixture {
  private static final String HOST = "registry.example:5000";
  private static final String APP = HOST + "/app";

  private final TestAuthority unknown = new TestAuthority();

  @Test
  void aPrivateCaIsTrustedOnceItIsInCertsDAndOnlyForItsRegistry() {
    registry.withTls(unknown, unknown.issue("registry.example", "other.example").build());
    assertFails(APP, ErrorKind.TLS).contains("no trusted CA", "certs.d/" + HOST + "/ca.crt");

    certsFile("ca.crt", unknown.pem());

    assertResolves(APP);
    assertFails("other.example/app", ErrorKind.TLS);
  }

  @Test
  void aPrivateCaAddsToTheSystemsRoots() {
    serve("registry.example");
    certsFile("ca.crt", unknown.pem());

    assertResolves(APP);
  }

  @Test
  void explainsWhatIsWrongWithACertificate() {
    serve("other.example");
    assertFails(APP, ErrorKind.TLS).contains("for another name");

    registry.withTls(
        authority, authority.issue("registry.example").validityInterval(0, 1000).build());
    assertFails(APP, ErrorKind.TLS).contains("out of date");
  }

  @Test
  void namesAFileInCertsDThatIsIncompleteOrWrong() {
    serve("registry.example");
    HeldCertificate client = authority.issue().build();

    certsFile("client.cert", client.certificatePem());
    assertFails(APP, ErrorKind.TLS).contains("client.key is missing");
    certsFile("client.key", "rubbish");
    assertFails(APP, ErrorKind.TLS).contains("client.key contains no unencrypted PEM key");
    certsFile("client.key", authority.issue().build().privateKeyPkcs8Pem());
    assertFails(APP, ErrorKind.TLS).contains("client.key is not the key of the certificate");
    certsFile("ca.crt", "rubbish");
    assertFails(APP, ErrorKind.TLS).contains("ca.crt contains no PEM certificate");
  }

  @Test
  void aRegistryThatIsNotListedNeverGetsHttp() {
    RawServer plain =
        closeLater(
            new RawServer(
                client -> {
                  registry.tunnels().add(RawServer.head(client));
                  RawServer.write(client, "HTTP/1.1 200 OK\r\n\r\n");
                  client.getInputStream().read(new byte[4096]);
                  RawServer.write(client, "HTTP/1.1 400 Bad Request\r\n\r\n");
                }));
    variables.put("HTTPS_PROXY", plain.host());
    insecure.add("registry.example:5001");

    assertFails(APP, ErrorKind.TLS)
        .contains("does not speak TLS", "--allow-insecure-registry " + HOST);
    assertThat(registry.tunnels()).singleElement().asString().startsWith("CONNECT " + HOST);
  }

  @ParameterizedTest
  @CsvSource({
    "registry.example:5000, registry.example:5000",
    "Registry.Example, registry.example",
    "192.0.2.0/24, 192.0.2.7:5000"
  })
  void aListedRegistryMayHaveAnyCertificate(String entry, String host) {
    registry.withTls(unknown, unknown.issue("other.example").build());
    insecure.add(entry);

    assertResolves(host + "/app");
    assertFails("192.0.3.7:5000/app", ErrorKind.TLS);
  }

  @Test
  void theEnginesListCountsButNeverForDockerHub() {
    registry.withTls(unknown, unknown.issue("other.example").build());
    engine =
        new EngineRegistryConfig(
            List.of(HOST, "docker.io", "registry-1.docker.io"),
            List.of(),
            List.of(),
            Map.of(),
            EngineRegistryConfig.Kind.UNKNOWN,
            false);

    assertResolves(APP);
    assertFails("nginx", ErrorKind.TLS);
  }

  @Test
  void loopbackMayHaveAnyCertificateWhateverCertsDHolds() {
    registry.withTls(unknown, unknown.issue("127.0.0.1").build());
    assertResolves(app());

    Lab.write(home.resolve("certs.d/" + registry.host() + "/ca.crt"), authority.pem());
    restart();

    assertResolves(app());
  }

  @ParameterizedTest
  @CsvSource({"401, UNAUTHORIZED", "404, NOT_FOUND"})
  void aRefusalOverHttpsIsNotTriedAgainOverHttp(int status, ErrorKind kind) {
    serve("registry.example").on(".*", request -> status(status));
    insecure.add(HOST);

    assertFails(APP, kind);
    assertThat(registry.tunnels()).isNotEmpty().allMatch(head -> head.startsWith("CONNECT"));
  }

  @ParameterizedTest
  @CsvSource({"true, 300ms, TIMEOUT", "false, 30s, UNREACHABLE"})
  void aTimeoutOrAClosedConnectionDoesNotFallBackToHttp(
      boolean silent, String allowed, ErrorKind kind) {
    List<Integer> firstBytes = new CopyOnWriteArrayList<>();
    RawServer server =
        closeLater(
            new RawServer(
                client -> {
                  firstBytes.add(client.getInputStream().read());
                  Thread.sleep(silent ? 60_000 : 0);
                }));
    timeout = Durations.parse(allowed);

    assertFails(server.host() + "/app", kind);
    assertThat(firstBytes).containsOnly(0x16);
  }

  @Test
  void aHandshakeThatStallsEndsAtTheDeadline() {
    RawServer tunnel =
        closeLater(
            new RawServer(
                client -> {
                  RawServer.write(client, "HTTP/1.1 200 OK\r\n\r\n");
                  Thread.sleep(60_000);
                }));
    variables.put("HTTPS_PROXY", tunnel.host());
    timeout = Duration.ofMillis(500);

    assertFails(APP, ErrorKind.TIMEOUT).contains("did not answer within 500ms");
  }

  @Test
  void aVerifiedRegistryCannotSendTheAgentToHttpOnThisHost() {
    ScriptedRegistry plain = closeLater(new ScriptedRegistry());
    credentials = LOGIN;

    serve("registry.example")
        .on(".*", request -> redirect("http://" + plain.host() + "/signed?key=" + SECRET));
    assertFails(APP, ErrorKind.TLS).contains("plain HTTP");
    assertFails(() -> open(APP).hasBlob(BLOB, deadline()), ErrorKind.TLS).contains("plain HTTP");

    registry.demand("Bearer good", "Bearer realm=\"http://" + plain.host() + "/token\"");
    assertFails(APP, ErrorKind.TLS).contains("plain HTTP");

    assertThat(plain.requests()).isEmpty();
  }

  @Test
  void blobsAndAnonymousTokensMayComeOverHttpButNoTagAndNoLogin() {
    List<String> seen = new CopyOnWriteArrayList<>();
    // It simulates the proxy and the servers behind it, so nothing leaves loopback.
    RawServer plain =
        closeLater(
            new RawServer(
                client -> {
                  String head = RawServer.head(client);
                  seen.add(head);
                  RawServer.write(
                      client,
                      "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"
                          + (head.contains("/token")
                              ? "{\"token\":\"good\"}"
                              : ScriptedRegistry.MANIFEST));
                }));
    variables.put("HTTP_PROXY", plain.host());
    serve("registry.example")
        .on(".*", request -> redirect("http://192.0.2.7/storage"))
        .demand("Bearer good", "Bearer realm=\"http://192.0.2.7/token\"");

    assertThat(open(APP).config(BLOB, deadline())).asString().isEqualTo(ScriptedRegistry.MANIFEST);
    assertFails(APP, ErrorKind.TLS).contains("plain HTTP");
    credentials = LOGIN;
    assertFails(() -> open(APP).config(BLOB, deadline()), ErrorKind.TLS).contains("plain HTTP");

    assertThat(seen).hasSize(2).noneMatch(head -> head.contains("Authorization"));
  }

  private void certsFile(String name, String content) {
    Lab.write(home.resolve("certs.d/" + HOST).resolve(name), content);
  }
}
