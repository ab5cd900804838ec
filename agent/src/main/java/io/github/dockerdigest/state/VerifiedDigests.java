package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A cache of the digests whose signature was verified, by repository. */
public final class VerifiedDigests {
  private static final String DIRECTORY = "signatures-v1";
  private static final int MAX_FILES = 4096;

  /**
   * Who signed. The identity and the issuer are set only for a keyless signature.
   *
   * @param anchor the hash of the public key, or of the Sigstore trust root for a keyless signature
   */
  public record Signer(Digest anchor, String identity, String issuer) {}

  /**
   * Why a digest counts as signed.
   *
   * @param signer null if the digest has no signature of its own
   * @param through the digests that are signed instead: its platforms' manifests, or its index
   */
  public record Proof(@Nullable Signer signer, List<Digest> through) {}

  private final StateFiles files;

  VerifiedDigests(StateFiles files) {
    this.files = files;
  }

  public Optional<Proof> find(Reference digest) {
    StateFiles.Parser<Proof> parser = StateFiles.Parser.of(Proof.class, VerifiedDigests::complete);
    return files
        .warnings()
        .orElse(() -> files.readOrDiscard(nameOf(digest), parser), Optional.empty());
  }

  public void put(Reference digest, Proof proof) {
    Runnable write =
        () -> {
          files.newestFirst(files.list(DIRECTORY)).stream()
              .skip(MAX_FILES)
              .forEach(entry -> files.delete(entry.name()));
          files.replace(nameOf(digest), StateCodec.encode(proof), false);
        };
    files.warnings().ifPossible(() -> files.exclusively(write));
  }

  /** Throws if a field is missing, so that the file counts as damaged. */
  private static Proof complete(Proof read) {
    Signer signer = read.signer();
    return new Proof(
        signer == null
            ? null
            : new Signer(
                requireNonNull(signer.anchor()),
                requireNonNull(signer.identity()),
                requireNonNull(signer.issuer())),
        List.copyOf(read.through()));
  }

  private static String nameOf(Reference digest) {
    return DIRECTORY + "/" + StateFiles.nameFor(digest) + ".json";
  }
}
