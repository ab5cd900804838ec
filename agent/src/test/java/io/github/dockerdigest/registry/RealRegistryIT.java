package io.github.dockerdigest.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.TestRepository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.Test;

/** The reference registry, behind each kind of TLS and a real proxy. */
class RealRegistryIT extends LabTest {
  private final TestAuthority authority = new TestAuthority();

  @Test
  void resolveAgreesWithCraneOnAllFourManifestTypes() {
    TestImage oci = app.image("1");
    TestImage docker = oci.withDockerMediaTypes();
    List<String> command = new ArrayList<>(List.of("resolve"));
    List<String> expected = new ArrayList<>();
    for (Artifact artifact :
        List.of(
            oci,
            docker,
            TestIndex.of(oci, oci.foreign()),
            TestIndex.of(docker, docker.foreign()))) {
      String tag = Lab.unique("type");
      app.push(tag, artifact);
      command.add(app.tag(tag));
      expected.add(
          app.tag(tag)
              + "@"
              + Child.run("crane", "digest", app.tag(tag)).succeeds().stdout().strip());
    }

    assertThat(agent.run(command.toArray(String[]::new)).succeeds().stdout().lines())
        .isEqualTo(expected);
  }

  @Test
  void aPrivateCaInDockersCertsDServesTheCheckAndThePull() {
    app.push(app.image("1"));
    String host = remote(RemoteAddress.tls(authority));
    assertThat(agent.json("check", image(host)).exits(1).image().at("/error/kind").asText())
        .isEqualTo("tls");

    trust(host);

    agent.run("sync", image(host)).succeeds();
    assertThat(engine.versionOf(image(host))).isEqualTo("1");
  }

  @Test
  void aClientCertificateWorksWithEachFormOfKey() {
    app.push(app.image("1"));
    Map<String, String> variables = RemoteAddress.tls(authority);
    variables.put(
        "REGISTRY_HTTP_TLS_CLIENTCAS",
        "[" + Lab.write(agent.home().resolve("clients.pem"), authority.pem()) + "]");
    String registry = closeLater(LabRegistry.shared().alsoServedWith(variables)).host();
    HeldCertificate rsa = authority.issue().rsa2048().build();
    HeldCertificate ec = authority.issue().ecdsa256().build();
    Path ecKey = Lab.write(agent.home().resolve("ec.pem"), ec.privateKeyPkcs8Pem());
    String sec1 = Child.run("openssl", "ec", "-in", ecKey.toString()).succeeds().stdout();
    assertThat(sec1).startsWith("-----BEGIN EC PRIVATE KEY");
    String withoutCertificate = closeLater(RemoteAddress.reach(registry)).host();
    trust(withoutCertificate);

    Ran ran =
        agent.json(
            "check",
            asClient(registry, rsa, rsa.privateKeyPkcs1Pem()),
            asClient(registry, rsa, rsa.privateKeyPkcs8Pem()),
            asClient(registry, ec, sec1),
            asClient(registry, ec, ec.privateKeyPkcs8Pem()),
            image(withoutCertificate));

    assertThat(ran.images().subList(0, 4))
        .as(ran.toString())
        .allMatch(
            each -> each.path("status").asText().equals("missing") && each.path("error").isNull());
    assertThat(ran.images().get(4).at("/error/kind").asText()).isEqualTo("tls");
    assertThat(ran.images().get(4).at("/error/message").asText()).contains("client.cert");
  }

  @Test
  void anotherMachineGetsHttpOnlyOnceItIsListed() {
    app.push(app.image("1"));
    String host = closeLater(RemoteAddress.reach(app.front().host())).host();

    assertThat(
            app.requestsDuring(
                () ->
                    assertThat(agent.run("resolve", image(host)).exits(1).stderr())
                        .contains("--allow-insecure-registry " + host)))
        .isEmpty();
    agent.run("resolve", image(host), "--allow-insecure-registry", host).succeeds();
  }

  @Test
  void aNameWithoutAPortGetsHttpOnPort80IfNothingListensOn443() {
    app.push(app.image("1"));

    closeLater(
        new RawServer("127.0.0.1", 80, client -> RawServer.relay(client, app.front().host())));

    agent.run("resolve", image("localhost")).succeeds();

    RemoteAddress.reach(app.front().host()).close();
    closeLater(
        new RawServer(
            RemoteAddress.ADDRESS, 80, client -> RawServer.relay(client, app.front().host())));
    Tinyproxy proxy = closeLater(new Tinyproxy(""));
    agent
        .env("HTTPS_PROXY", proxy.host())
        .env("HTTP_PROXY", proxy.host())
        .run(
            "resolve",
            image(RemoteAddress.ADDRESS),
            "--allow-insecure-registry",
            RemoteAddress.ADDRESS)
        .succeeds();
    assertThat(proxy.log()).contains("HEAD http://" + RemoteAddress.ADDRESS + "/v2/");
  }

  @Test
  void tinyproxyCarriesAllThatNoProxyDoesNotExempt() throws IOException {
    app.push(app.image("1"));
    String secure = remote(RemoteAddress.tls(authority));
    String exempt = remote(RemoteAddress.tls(authority));
    String plain = closeLater(RemoteAddress.reach(app.front().host())).host();
    trust(secure);
    trust(exempt);
    Tinyproxy proxy = closeLater(new Tinyproxy("BasicAuth ci planted-secret"));
    agent
        .env("https_proxy", "http://ci:planted-secret@" + proxy.host())
        .env("http_proxy", "ci:planted-secret@" + proxy.host())
        .env("NO_PROXY", exempt);

    Ran ran =
        agent
            .start(
                "resolve",
                image(secure),
                image(exempt),
                image(plain),
                "--allow-insecure-registry",
                plain,
                "--debug")
            .finish();

    assertThat(ran.succeeds().output()).doesNotContain("planted-secret");
    assertThat(proxy.log())
        .contains("CONNECT " + secure, "CONNECT " + plain, "HEAD http://" + plain)
        .doesNotContain(exempt);
    agent.env("https_proxy", "http://ci:wrong@" + proxy.host());
    assertThat(agent.run("resolve", image(secure)).exits(1).stderr())
        .contains(proxy.host(), "requires a valid login");
  }

  @Test
  void aProxyWithTlsCarriesACopyOnceItsCaIsInTheSystemsDirectory() throws IOException {
    TestImage image = app.push(app.image("1"));
    String secure = remote(RemoteAddress.tls(authority));
    trust(secure);
    Tinyproxy proxy = closeLater(new Tinyproxy("BasicAuth ci planted-secret"));
    TestAuthority company = new TestAuthority();
    RawServer front =
        closeLater(
            new RawServer(
                company
                    .serving(company.issue("127.0.0.1").build())
                    .sslContext()
                    .getServerSocketFactory(),
                "127.0.0.1",
                0,
                client -> RawServer.relay(client, proxy.host())));
    TestRepository target = repository();
    agent.env("HTTPS_PROXY", "https://ci:planted-secret@" + front.host());
    Supplier<Ran> copy = () -> agent.run("copy", image(secure), target.latest());
    assertThat(copy.get().exits(1).stderr()).contains("TLS with the proxy " + front.host());

    Path root = Lab.write(Path.of("/etc/ssl/certs", Lab.unique("company") + ".pem"), company.pem());
    closeLater(() -> Files.delete(root));

    assertThat(copy.get().succeeds().stdout()).contains("copied " + image.digest());
    assertThat(proxy.log()).contains("CONNECT " + secure);
    agent.env("HTTPS_PROXY", "https://" + front.host().replace("127.0.0.1", "localhost"));
    assertThat(copy.get().exits(1).stderr()).contains("TLS with the proxy localhost");
  }

  private String remote(Map<String, String> variables) {
    return closeLater(
            RemoteAddress.reach(closeLater(LabRegistry.shared().alsoServedWith(variables)).host()))
        .host();
  }

  /** The image at a new address of the registry, for which certs.d holds this pair. */
  private String asClient(String registry, HeldCertificate certificate, String key) {
    String host = closeLater(RemoteAddress.reach(registry)).host();
    Path directory = trust(host);
    Lab.write(directory.resolve("client.cert"), certificate.certificatePem());
    Lab.write(directory.resolve("client.key"), key);
    return image(host);
  }

  /** The lab has an /etc of its own. */
  private Path trust(String host) {
    return Lab.write(Path.of("/etc/docker/certs.d", host, "ca.crt"), authority.pem()).getParent();
  }

  private String image(String host) {
    return host + "/" + app.path();
  }
}
