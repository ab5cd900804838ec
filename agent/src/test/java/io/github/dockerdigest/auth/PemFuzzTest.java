package io.github.dockerdigest.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import io.github.dockerdigest.lab.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.cert.Certificate;
import java.security.interfaces.ECPrivateKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import okhttp3.tls.HeldCertificate;

/** An input is a PEM file, or the DER inside one, which Base64 would hide from the search. */
class PemFuzzTest extends FuzzTest {
  private static final Path FILE = scratchFile();
  private static final KeyPair OWNER = Unchecked.get(PemFuzzTest::sameKeyInEachRun);
  private static final int SEC1_IN_PKCS8 = 28;

  @Override
  protected List<byte[]> examples() {
    HeldCertificate held =
        new HeldCertificate.Builder()
            .keyPair(OWNER)
            .commonName("a")
            .serialNumber(1)
            .validityInterval(0, 1000)
            .build();
    byte[] pkcs8 = OWNER.getPrivate().getEncoded();
    return List.of(
        (held.certificatePem() + held.privateKeyPkcs8Pem()).getBytes(UTF_8),
        Unchecked.get(held.certificate()::getEncoded),
        pkcs8,
        Arrays.copyOfRange(pkcs8, SEC1_IN_PKCS8, pkcs8.length));
  }

  @Override
  protected boolean check(byte[] input) throws IOException {
    if (text(input).contains("-----")) {
      return read(text(input));
    }
    boolean asCertificateOrPkcs8 = read(block("CERTIFICATE", input) + block("PRIVATE KEY", input));
    return read(block("EC PRIVATE KEY", input)) || asCertificateOrPkcs8;
  }

  /** Returns whether the text has a certificate or the key. */
  private boolean read(String pem) throws IOException {
    Files.writeString(FILE, pem);
    var certificates = Pem.certificates(FILE);
    for (Certificate certificate : certificates) {
      assertThat(certificate.getType()).isEqualTo("X.509");
      accepted(() -> Pem.privateKey(FILE, certificate.getPublicKey()));
    }
    boolean hasKey =
        checkIfPresent(
            accepted(() -> Pem.privateKey(FILE, OWNER.getPublic())),
            key ->
                assertThat(((ECPrivateKey) key).getS())
                    .as("no other key passes for the owner's")
                    .isEqualTo(((ECPrivateKey) OWNER.getPrivate()).getS()));
    return hasKey || !certificates.isEmpty();
  }

  private static String block(String label, byte[] der) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder().encodeToString(der));
  }

  private static KeyPair sameKeyInEachRun() throws GeneralSecurityException {
    SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
    random.setSeed(1);
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256, random);
    return generator.generateKeyPair();
  }
}
