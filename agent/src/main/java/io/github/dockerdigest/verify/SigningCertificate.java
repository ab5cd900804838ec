package io.github.dockerdigest.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collection;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okio.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The certificate of a keyless signature. Only cosign checks that it is genuine. See
 * https://github.com/sigstore/fulcio/blob/main/docs/oid-info.md
 */
record SigningCertificate(ByteString der) {
  private static final String ISSUER = "1.3.6.1.4.1.57264.1.8";
  private static final String RAW_ISSUER = "1.3.6.1.4.1.57264.1.1";

  /** The types of subject alternative name for an e-mail address and a URI. */
  private static final Set<Integer> IDENTITY_TYPES = Set.of(1, 6);

  private static final Pattern NAME = Pattern.compile("[!-~]{1,1000}");

  /** Who the certificate says that it is for. */
  record Subject(String identity, String issuer, SigningKey key) {}

  Subject subject() throws Rejection {
    try {
      X509Certificate certificate =
          (X509Certificate)
              CertificateFactory.getInstance("X.509")
                  .generateCertificate(new ByteArrayInputStream(der.toByteArray()));
      String identity =
          Stream.ofNullable(certificate.getSubjectAlternativeNames())
              .flatMap(Collection::stream)
              .filter(name -> IDENTITY_TYPES.contains(name.get(0)))
              .map(name -> String.valueOf(name.get(1)))
              .findFirst()
              .orElse("");
      String issuer =
          new String(
              certificate.getExtensionValue(ISSUER) != null
                  ? contents(contents(certificate.getExtensionValue(ISSUER)))
                  : contents(certificate.getExtensionValue(RAW_ISSUER)),
              UTF_8);
      if (!NAME.matcher(identity).matches() || !NAME.matcher(issuer).matches()) {
        throw Rejection.malformed("its certificate has no identity or no issuer");
      }
      return new Subject(identity, issuer, new SigningKey(identity, certificate.getPublicKey()));
    } catch (CertificateException | RuntimeException e) {
      // The JDK's parser throws unchecked exceptions for some malformed certificates.
      throw Rejection.malformed("its certificate cannot be read");
    }
  }

  /** A DER value without its tag and length. */
  private static byte[] contents(byte @Nullable [] value) {
    return value == null
        ? new byte[0]
        : Arrays.copyOfRange(value, value[1] >= 0 ? 2 : 2 + (value[1] & 0x7f), value.length);
  }
}
