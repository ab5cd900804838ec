package io.github.dockerdigest.verify;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.plan.Signature;
import io.github.dockerdigest.registry.RemoteRepository;
import io.github.dockerdigest.spec.VerifyRule;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.VerifiedDigests.Proof;
import io.github.dockerdigest.state.VerifiedDigests.Signer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Finds and verifies the signatures in one repository, by the {@link VerifyRule} that covers it. An
 * instance caches its results, so use it for one run only.
 */
public final class RepositorySignatures {
  /** The {@link Signature#detail} for a digest that has no signature at all, valid or not. */
  public static final String NO_SIGNATURE = "it has no signature";

  private final Repository repository;
  private final Supplier<Signers> signers;
  private final boolean keyless;
  private final State state;
  private final CosignProgram cosign;
  private final Map<Digest, Signature> searched = new ConcurrentHashMap<>();

  RepositorySignatures(
      Repository repository, VerifyRule rule, State state, Environment environment) {
    this.repository = repository;
    this.signers = Lazy.of(() -> Signers.read(rule));
    this.keyless = rule.keyless() != null;
    this.state = state;
    this.cosign = new CosignProgram(environment);
  }

  /**
   * The stored signature of exactly this digest, if the rule still accepts its signer. Throws for
   * an invalid rule.
   */
  public Optional<Signature> stored(Digest digest) {
    Signers current = signers.get();
    return proof(digest)
        .map(Proof::signer)
        .flatMap(current::describe)
        .map(detail -> new Signature(digest, true, detail));
  }

  /**
   * The digests whose signatures were last accepted in place of this digest's own: its platforms'
   * manifests, or its index.
   */
  public List<Digest> standIns(Digest digest) {
    return proof(digest).map(Proof::through).orElse(List.of());
  }

  public void storeStandIns(Digest digest, List<Digest> signed) {
    if (!standIns(digest).equals(signed)) {
      state.verifiedDigests().put(repository.at(digest), new Proof(null, signed));
    }
  }

  /**
   * The signature of exactly this digest: the stored one, or else one from a mirror or the
   * registry.
   */
  public Signature find(Digest digest, Supplier<RemoteRepository> remote, Deadline deadline) {
    Optional<Signature> known = stored(digest).or(() -> Optional.ofNullable(searched.get(digest)));
    if (known.isPresent()) {
      return known.get();
    }
    Signature found = search(digest, remote.get(), deadline);
    searched.put(digest, found);
    return found;
  }

  public boolean needsCosign() {
    return keyless;
  }

  /** Where cosign is. Throws if it is missing. */
  public Path requireCosign() {
    return cosign.path();
  }

  private Signature search(Digest digest, RemoteRepository remote, Deadline deadline) {
    Set<String> rejections = new LinkedHashSet<>();
    List<AgentException> cosignFailures = new ArrayList<>();
    SignatureSearch.ClaimVerifier verifier =
        claim -> {
          try {
            return signers.get().signerOf(claim, cosign, deadline);
          } catch (AgentException failure) {
            // A signature by a key may still follow.
            cosignFailures.add(failure);
            throw new Rejection("a signature that could not be checked");
          }
        };
    Optional<Signer> signer =
        remote.search(
            "read the signatures of " + repository.at(digest).familiar(),
            deadline,
            (source, limit) -> {
              SignatureSearch search =
                  new SignatureSearch(source, state.documents(), digest, verifier, limit);
              Optional<Signer> found = search.find();
              rejections.addAll(search.rejections());
              return found;
            });
    if (signer.isPresent()) {
      state.verifiedDigests().put(repository.at(digest), new Proof(signer.get(), List.of()));
      return new Signature(digest, true, signers.get().describe(signer.get()).orElseThrow());
    }
    if (!cosignFailures.isEmpty()) {
      throw cosignFailures.get(0);
    }
    return new Signature(
        digest,
        false,
        rejections.isEmpty() ? NO_SIGNATURE : "it has only " + String.join(", and ", rejections));
  }

  private Optional<Proof> proof(Digest digest) {
    return state.verifiedDigests().find(repository.at(digest));
  }
}
