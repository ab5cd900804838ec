package io.github.dockerdigest.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import io.github.dockerdigest.image.Digest;
import java.util.List;
import okio.ByteString;

/**
 * An input is a bundle, a layer's annotations and payload on two lines, or the DER of a
 * certificate, which Base64 would hide from the search.
 */
class ClaimFuzzTest extends FuzzTest {
  private static final TestSigstore SIGSTORE = new TestSigstore(1);
  private static final SigningKey KEY = new SigningKey("test", SIGSTORE.signersKey());
  private static final Digest IMAGE = Digest.of("image");
  private static final String IDENTITY = "ci@example.com";
  private static final byte[] BUNDLE = SIGSTORE.bundle(IDENTITY, IMAGE, Claim.SIGNATURE_PREDICATE);

  @Override
  protected List<byte[]> examples() {
    return List.of(BUNDLE, layer(IMAGE), SIGSTORE.certificate(IDENTITY).toByteArray());
  }

  @Override
  protected List<byte[]> invalidExamples() {
    return List.of(
        SIGSTORE.bundle(IDENTITY, IMAGE, "https://slsa.dev/provenance/v1"),
        SIGSTORE.bundle(IDENTITY, Digest.of("other"), Claim.SIGNATURE_PREDICATE),
        layer(Digest.of("other")));
  }

  @Override
  protected boolean check(byte[] input) {
    try {
      if (!text(input).startsWith("{")) {
        checkCertificate(
            new SigningCertificate(ByteString.of(input)), Claim.ofBundle(BUNDLE, IMAGE));
        return true;
      }
      List<String> lines = lines(input, 2);
      Claim claim =
          lines.get(1).isEmpty()
              ? Claim.ofBundle(input, IMAGE)
              : Claim.ofLayer(
                  Claim.json(lines.get(0).getBytes(UTF_8)), lines.get(1).getBytes(UTF_8), IMAGE);
      if (KEY.hasSigned(claim)) {
        assertThat(claim.signed())
            .as("only what was signed for this image passes")
            .isIn(
                Claim.ofBundle(BUNDLE, IMAGE).signed(), ByteString.of(TestSigstore.payload(IMAGE)));
      }
      if (claim.keyless() != null) {
        checkCertificate(claim.keyless().certificate(), claim);
      }
      return KEY.hasSigned(claim);
    } catch (Rejection rejection) {
      assertThat(rejection.phrase()).matches("\\P{Cc}{1,200}");
      return false;
    }
  }

  private static void checkCertificate(SigningCertificate certificate, Claim claim)
      throws Rejection {
    SigningCertificate.Subject subject = certificate.subject();
    assertThat(subject.identity() + subject.issuer())
        .as("safe in an argument and a message")
        .matches("\\p{Graph}+");
    if (subject.key().hasSigned(claim)) {
      assertThat(subject.key().key().getAlgorithm()).isEqualTo("EC");
    }
  }

  private static byte[] layer(Digest image) {
    byte[] payload = TestSigstore.payload(image);
    return (SIGSTORE.annotations(IDENTITY, payload) + "\n" + text(payload)).getBytes(UTF_8);
  }
}
