package io.github.dockerdigest.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.image.Digest;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.EdDSAParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A public key, and its name in messages. */
record SigningKey(String name, PublicKey key) {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN PUBLIC KEY-----([A-Za-z0-9+/=\\s]*+)-----END PUBLIC KEY-----");
  private static final int MIN_RSA_BITS = 2048;

  /**
   * Reads an entry of {@code keys}. Errors quote the entry only if it is a path, as it may be a
   * private key.
   */
  static List<SigningKey> read(String entry) {
    if (entry.contains("-----BEGIN")) {
      return parse(entry, "an inline key").stream()
          .map(key -> new SigningKey(Digest.of(key.getEncoded()).abbreviated(), key))
          .toList();
    }
    Path file =
        absolute(entry, "a key is neither PEM text nor an absolute path; write one of them");
    return parse(new String(SmallFiles.read(file), UTF_8), entry).stream()
        .map(key -> new SigningKey(String.valueOf(file.getFileName()), key))
        .toList();
  }

  /** Rejects a relative path, as the agent's working directory depends on who starts it. */
  static Path absolute(String text, String errorMessage) {
    try {
      if (text.matches("/\\P{Cc}+")) {
        return Path.of(text);
      }
    } catch (InvalidPathException e) {
      // The error below covers it.
    }
    throw invalid(errorMessage);
  }

  static List<PublicKey> parse(String pem, String source) {
    if (pem.contains("PRIVATE KEY")) {
      throw invalid(
          source + " is a private key; use the public one, which `cosign public-key` prints");
    }
    List<PublicKey> keys = new ArrayList<>();
    for (MatchResult block : BLOCK.matcher(pem).results().toList()) {
      PublicKey key =
          Stream.of("EC", "RSA", "Ed25519")
              .flatMap(algorithm -> decode(algorithm, block.group(1)).stream())
              .findFirst()
              .orElseThrow(
                  () -> invalid(source + " is not an ECDSA, RSA or Ed25519 key; copy it again"));
      if (key instanceof RSAPublicKey rsa && rsa.getModulus().bitLength() < MIN_RSA_BITS) {
        throw invalid(source + " is an RSA key of under 2048 bits; sign with a stronger key");
      }
      keys.add(key);
    }
    if (keys.isEmpty()) {
      throw invalid(
          source + " has no PEM public key; use cosign.pub from `cosign generate-key-pair`");
    }
    return keys;
  }

  Digest fingerprint() {
    return Digest.of(key.getEncoded());
  }

  /**
   * Tries each hash algorithm, because the signature does not name it. It depends on cosign's
   * version and on the key's size.
   */
  boolean hasSigned(Claim claim) {
    List<String> schemes =
        switch (key.getAlgorithm()) {
          case "EC" -> List.of("SHA256withECDSA", "SHA384withECDSA", "SHA512withECDSA");
          case "RSA" -> List.of("SHA256withRSA", "SHA384withRSA", "SHA512withRSA");
          default -> List.of("Ed25519", "Ed25519ph");
        };
    return schemes.stream().anyMatch(scheme -> verifies(scheme, claim));
  }

  private boolean verifies(String scheme, Claim claim) {
    try {
      boolean prehashed = scheme.equals("Ed25519ph");
      Signature verifier = Signature.getInstance(prehashed ? "Ed25519" : scheme);
      verifier.initVerify(key);
      if (prehashed) {
        verifier.setParameter(new EdDSAParameterSpec(true));
      }
      verifier.update(claim.signed().toByteArray());
      return verifier.verify(claim.signature().toByteArray());
    } catch (GeneralSecurityException | RuntimeException e) {
      // The JDK's providers throw unchecked exceptions for some malformed keys and signatures.
      return false;
    }
  }

  private static Optional<PublicKey> decode(String algorithm, String base64) {
    try {
      return Optional.of(
          KeyFactory.getInstance(algorithm)
              .generatePublic(new X509EncodedKeySpec(Base64.getMimeDecoder().decode(base64))));
    } catch (GeneralSecurityException | RuntimeException e) {
      return Optional.empty();
    }
  }

  private static AgentException invalid(String message) {
    return new AgentException(ErrorCode.INVALID_SETTING, message);
  }
}
