package io.github.dockerdigest.verify;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.spec.VerifyRule;
import io.github.dockerdigest.state.VerifiedDigests.Signer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The keys and keyless identities that a {@link VerifyRule} accepts, with the rule's files loaded.
 *
 * @param rootFile the rule's {@code trusted-root}; null for Sigstore's public trust root
 * @param root a hash that identifies that trust root
 */
record Signers(
    List<SigningKey> keys,
    VerifyRule.@Nullable Keyless keyless,
    @Nullable Path rootFile,
    Digest root) {
  private static final Digest PUBLIC_ROOT = Digest.of("sigstore");

  static Signers read(VerifyRule rule) {
    if (rule.problem() != null) {
      throw rule.invalid(rule.problem());
    }
    try {
      List<SigningKey> keys =
          rule.keys().stream().flatMap(entry -> SigningKey.read(entry).stream()).toList();
      VerifyRule.Keyless keyless = rule.keyless();
      if (keyless == null || keyless.trustedRoot() == null) {
        return new Signers(keys, keyless, null, PUBLIC_ROOT);
      }
      Path file =
          SigningKey.absolute(
              keyless.trustedRoot(), "trusted-root is not an absolute path; write it in full");
      return new Signers(keys, keyless, file, Digest.of(SmallFiles.read(file)));
    } catch (AgentException failure) {
      throw rule.invalid(failure.getMessage());
    }
  }

  /** Returns "signed by ...", or empty if the rule no longer accepts this signer. */
  Optional<String> describe(Signer signer) {
    if (signer.identity().isEmpty()) {
      return keys.stream()
          .filter(key -> key.fingerprint().equals(signer.anchor()))
          .findFirst()
          .map(key -> "signed by key " + key.name());
    }
    return keyless != null
            && root.equals(signer.anchor())
            && keyless.accepts(signer.identity(), signer.issuer())
        ? Optional.of("signed by %s (%s)".formatted(signer.identity(), signer.issuer()))
        : Optional.empty();
  }

  Signer signerOf(Claim claim, CosignProgram cosign, Deadline deadline) throws Rejection {
    for (SigningKey key : keys) {
      if (key.hasSigned(claim)) {
        return new Signer(key.fingerprint(), "", "");
      }
    }
    if (claim.keyless() == null) {
      throw new Rejection(
          keys.isEmpty()
              ? "a signature by a key, while the rule has only an identity"
              : "a signature that does not match key "
                  + keys.stream()
                      .map(SigningKey::name)
                      .distinct()
                      .collect(Collectors.joining(" or ")));
    }
    SigningCertificate.Subject subject = claim.keyless().certificate().subject();
    if (keyless == null || !keyless.accepts(subject.identity(), subject.issuer())) {
      throw new Rejection(
          "a signature in the name of %s (%s), which the rule does not accept"
              .formatted(subject.identity(), subject.issuer()));
    }
    if (!subject.key().hasSigned(claim)) {
      throw new Rejection("a signature that does not match its certificate");
    }
    cosign.verify(claim.keyless(), subject, rootFile, deadline);
    return new Signer(root, subject.identity(), subject.issuer());
  }
}
