package io.github.dockerdigest.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Cosign;
import io.github.dockerdigest.lab.Cosign.Format;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.TestImage;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real cosign judges certificates and receipts of a {@link TestSigstore}. */
class KeylessIT extends SignatureFixture {
  private static final TestSigstore SIGSTORE = new TestSigstore(1);
  private static final String CI = "https://ci.example.com/shop/release@main";

  private final Path root =
      Lab.write(agent.home().resolve("root.json"), SIGSTORE.trustedRoot().toString());

  @BeforeEach
  void installCosign() {
    agent.env("PATH", Cosign.program().getParent() + ":" + System.getenv("PATH"));
    accept("https://ci.example.com/shop/.*");
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void onlyAGenuineCertificateOfTheIdentityCounts(Format format) {
    TestImage image = app.push(app.image("1"));
    sign(new TestSigstore(2), CI, image, format);
    assertUnverified("in the name of " + CI + " that cosign refuses");
    sign(SIGSTORE, "https://evil.test/" + CI, image, format);
    assertUnverified("https://evil.test/", "which the rule does not accept");

    sign(SIGSTORE, CI, image, format);
    assertResolves(image);
    assertThat(diagnosis("signature"))
        .isEqualTo("ok: signed by %s (%s)".formatted(CI, TestSigstore.ISSUER));

    accept("https://ci.example.com/shop");
    assertUnverified("which the rule does not accept");
    rule("{identity: '.*', issuer: 'https://login', trusted-root: '%s'}", root);
    assertUnverified("which the rule does not accept");
    accept(CI);
    Lab.write(root, new TestSigstore(2).trustedRoot().toString());
    assertUnverified("cosign refuses");
  }

  @Test
  void anAttestationDoesNotCount() {
    TestImage image = app.push(app.image("1"));
    byte[] attestation =
        SIGSTORE.bundle(CI, Digest.parse(image.digest()), "https://slsa.dev/provenance/v1");
    Attached.attach(
        app,
        image,
        Format.BUNDLE,
        List.of(Attached.of(Attached.BUNDLE, attestation, Json.object())));
    assertUnverified("an attestation");

    // The same signed bytes, offered as the payload of the other format.
    byte[] statement =
        Base64.getDecoder()
            .decode(Lab.parse(new String(attestation, UTF_8)).at("/dsseEnvelope/payload").asText());
    byte[] signed =
        "DSSEv1 28 application/vnd.in-toto+json %d %s"
            .formatted(statement.length, new String(statement, UTF_8))
            .getBytes(UTF_8);
    Attached.attach(
        app,
        image,
        Format.SIG_TAG,
        List.of(Attached.of(Attached.PAYLOAD, signed, SIGSTORE.annotations(CI, signed))));
    assertUnverified("a malformed signature");
  }

  @Test
  void needsTheLogsReceiptAndIgnoresCosignsVariables() {
    TestImage image = app.push(app.image("1"));
    byte[] payload = TestSigstore.payload(Digest.parse(image.digest()));
    ObjectNode withoutReceipt =
        SIGSTORE.annotations(CI, payload).without("dev.sigstore.cosign/bundle");
    Attached.attach(
        app,
        image,
        Format.SIG_TAG,
        List.of(Attached.of(Attached.PAYLOAD, payload, withoutReceipt)));
    assertUnverified("cosign refuses");

    sign(SIGSTORE, CI, image, Format.SIG_TAG);
    agent.env("COSIGN_CERTIFICATE_GITHUB_WORKFLOW_NAME", "another");
    assertResolves(image);
  }

  @Test
  void aMissingCosignOrABrokenRootIsAnError() {
    TestImage image = app.push(app.image("1"));
    sign(SIGSTORE, CI, image, Format.BUNDLE);
    assertThat(diagnosis("cosign")).isEqualTo("ok: at " + Cosign.program());
    image = app.push(app.image("2"));
    sign(SIGSTORE, CI, image, Format.BUNDLE);
    Lab.write(root, "{}");
    assertFails(resolve(), "config", "cosign exited with status 1");

    agent.env("PATH", agent.home().toString());
    assertFails(resolve(), "config", "need cosign");
    assertThat(diagnosis("cosign")).startsWith("failed: ");
  }

  private void accept(String identity) {
    rule("{identity: '%s', issuer: '%s', trusted-root: '%s'}", identity, TestSigstore.ISSUER, root);
  }

  private void sign(TestSigstore sigstore, String identity, Artifact image, Format format) {
    Digest digest = Digest.parse(image.digest());
    byte[] payload = TestSigstore.payload(digest);
    Attached.attach(
        app,
        image,
        format,
        List.of(
            format == Format.SIG_TAG
                ? Attached.of(Attached.PAYLOAD, payload, sigstore.annotations(identity, payload))
                : Attached.of(
                    Attached.BUNDLE,
                    sigstore.bundle(identity, digest, Claim.SIGNATURE_PREDICATE),
                    Json.object())));
  }
}
