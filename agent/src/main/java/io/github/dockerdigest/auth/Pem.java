package io.github.dockerdigest.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.SmallFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Certificates and private keys in PEM files. */
final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----([A-Za-z0-9+/=\\s]*)-----END \\1-----");
  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_ZERO = {0x02, 0x01, 0x00};

  private record Block(String label, String base64) {
    byte[] der() {
      return Base64.getMimeDecoder().decode(base64);
    }
  }

  private Pem() {}

  /** As in Docker, an invalid certificate is skipped and the rest of the bundle is used. */
  static List<Certificate> certificates(Path file) {
    return blocks(file).stream()
        .filter(block -> block.label().equals("CERTIFICATE"))
        .flatMap(block -> certificate(block).stream())
        .toList();
  }

  /** Reads the PKCS#1, SEC1 or PKCS#8 private key that matches {@code publicKey}. */
  static PrivateKey privateKey(Path file, PublicKey publicKey) {
    Block block =
        blocks(file).stream()
            .filter(each -> each.label().matches("(RSA |EC )?PRIVATE KEY"))
            .findFirst()
            .orElseThrow(
                () ->
                    new AgentException(
                        ErrorCode.INVALID_TLS_FILE,
                        file + " contains no unencrypted PEM key; `openssl pkey` writes one"));
    try {
      byte[] der =
          block.label().equals("PRIVATE KEY") ? block.der() : pkcs8(block.der(), publicKey);
      PrivateKey key =
          KeyFactory.getInstance(publicKey.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(der));
      if (arePair(key, publicKey)) {
        return key;
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      // The key's algorithm differs from the certificate's, which the error below covers.
    }
    throw new AgentException(
        ErrorCode.INVALID_TLS_FILE,
        file + " is not the key of the certificate beside it; replace the pair");
  }

  private static List<Block> blocks(Path file) {
    return BLOCK
        .matcher(new String(SmallFiles.read(file), UTF_8))
        .results()
        .map(match -> new Block(match.group(1), match.group(2)))
        .toList();
  }

  private static Optional<Certificate> certificate(Block block) {
    try {
      return Optional.of(
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(block.der())));
    } catch (CertificateException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static boolean arePair(PrivateKey key, PublicKey publicKey)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (publicKey.getAlgorithm()) {
              case "EC" -> "SHA256withECDSA";
              case "EdDSA" -> "EdDSA";
              default -> "SHA256withRSA";
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(publicKey);
    return signature.verify(signed);
  }

  /**
   * The JDK reads only PKCS#8, which wraps a PKCS#1 or SEC1 key with the algorithm identifier from
   * its public key. A library for this would be larger than the rest of the agent. See
   * https://www.rfc-editor.org/rfc/rfc5208#section-5
   */
  private static byte[] pkcs8(byte[] key, PublicKey publicKey) {
    byte[] info = publicKey.getEncoded();
    int start = info[1] >= 0 ? 2 : 2 + (info[1] & 0x7f);
    byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
    return der(SEQUENCE, VERSION_ZERO, algorithm, der(OCTET_STRING, key));
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    value.write(tag);
    if (length > 0xff) {
      value.write(0x82);
      value.write(length >> 8);
    } else if (length > 0x7f) {
      value.write(0x81);
    }
    value.write(length);
    Arrays.stream(parts).forEach(value::writeBytes);
    return value.toByteArray();
  }
}
