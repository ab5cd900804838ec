package io.github.dockerdigest.auth;

import io.github.dockerdigest.lab.Lab;
import java.nio.file.Path;
import java.util.stream.Stream;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;

/** A throwaway CA. */
public final class TestAuthority {
  private final HeldCertificate root =
      new HeldCertificate.Builder().certificateAuthority(0).build();

  public String pem() {
    return root.certificatePem();
  }

  /** A certificate for these names and addresses, to be finished by the caller. */
  public HeldCertificate.Builder issue(String... names) {
    HeldCertificate.Builder certificate = new HeldCertificate.Builder().signedBy(root);
    Stream.of(names).forEach(certificate::addSubjectAlternativeName);
    return certificate;
  }

  /** A server's side of TLS, which accepts the clients of this CA. */
  public HandshakeCertificates serving(HeldCertificate certificate) {
    return new HandshakeCertificates.Builder()
        .heldCertificate(certificate)
        .addTrustedCertificate(root.certificate())
        .build();
  }

  /**
   * Writes {@code ca.pem}, {@code cert.pem} and {@code key.pem}, as an engine and its clients use.
   */
  public Path writeTo(Path directory, String... names) {
    HeldCertificate certificate = issue(names).build();
    Lab.write(directory.resolve("ca.pem"), pem());
    Lab.write(directory.resolve("cert.pem"), certificate.certificatePem());
    Lab.write(directory.resolve("key.pem"), certificate.privateKeyPkcs8Pem());
    return directory;
  }
}
