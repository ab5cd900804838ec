package io.github.dockerdigest.verify;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.state.ManifestCache;
import io.github.dockerdigest.state.VerifiedDigests.Signer;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Reads the signatures of one digest at one registry or mirror, until one is accepted. It reads
 * both of cosign's formats: the layers of a {@code .sig} tag, and Sigstore bundles attached as
 * referrers. A broken signature is skipped, but a failure of the registry throws.
 */
final class SignatureSearch {
  private static final int MAX_ENTRIES = 100;
  private static final int MAX_BYTES = 256 << 10;
  private static final int MAX_REJECTIONS = 4;
  private static final String SIMPLE_SIGNING = "application/vnd.dev.cosign.simplesigning.v1+json";
  private static final String BUNDLE = "application/vnd.dev.sigstore.bundle";
  private static final Set<ErrorCode> BROKEN =
      EnumSet.of(
          ErrorCode.DIGEST_MISMATCH,
          ErrorCode.INVALID_MANIFEST,
          ErrorCode.LIMIT_EXCEEDED,
          ErrorCode.NOT_PULLABLE);

  /** Verifies a signature and returns its signer, or throws if it is not accepted. */
  interface ClaimVerifier {
    Signer signerOf(Claim claim) throws Rejection;
  }

  private interface Attempt {
    Optional<Signer> run() throws Rejection;
  }

  private interface EntryReader {
    Optional<Signer> read(JsonNode entry) throws Rejection;
  }

  private final DirectRepository source;
  private final ManifestCache cache;
  private final Digest subject;
  private final ClaimVerifier verifier;
  private final Deadline deadline;
  private final Set<String> rejections = new LinkedHashSet<>();

  SignatureSearch(
      DirectRepository source,
      ManifestCache cache,
      Digest subject,
      ClaimVerifier verifier,
      Deadline deadline) {
    this.source = source;
    this.cache = cache;
    this.subject = subject;
    this.verifier = verifier;
    this.deadline = deadline;
  }

  Optional<Signer> find() {
    String tag = subject.algorithm() + "-" + subject.hex();
    // A registry that has gained the referrers API may still have earlier bundles under the tag.
    return attempt(() -> first(tagged(tag + ".sig").path("layers"), this::simpleSigning))
        .or(
            () ->
                attempt(() -> referrers(Claim.json(source.referrers(subject).orElse(new byte[0])))))
        .or(
            () ->
                attempt(
                    () ->
                        referrers(
                            tagged(subject.algorithm() + "-" + subject.hex().substring(0, 64)))));
  }

  /** Describes the signatures that were found but not accepted, for the error message. */
  List<String> rejections() {
    return rejections.stream().limit(MAX_REJECTIONS).toList();
  }

  private Optional<Signer> simpleSigning(JsonNode layer) throws Rejection {
    return Json.text(layer.path("mediaType")).equals(SIMPLE_SIGNING)
        ? Optional.of(
            verifier.signerOf(Claim.ofLayer(layer.path("annotations"), blob(layer), subject)))
        : Optional.empty();
  }

  /** cosign lists a bundle under the wrong {@code artifactType}, so every referrer is opened. */
  private Optional<Signer> referrers(JsonNode index) {
    return first(
        index.path("manifests"),
        entry -> {
          JsonNode layer = manifest(descriptor(entry).digest()).at("/layers/0");
          return Json.text(layer.path("mediaType")).startsWith(BUNDLE)
              ? Optional.of(verifier.signerOf(Claim.ofBundle(blob(layer), subject)))
              : Optional.empty();
        });
  }

  /**
   * The first accepted signature, searching from the end of the list, where cosign adds the newest.
   */
  private Optional<Signer> first(JsonNode list, EntryReader reader) {
    List<JsonNode> entries = Json.elements(list);
    Collections.reverse(entries);
    if (entries.size() > MAX_ENTRIES) {
      rejections.add(
          "%d signatures or referrers, of which only the last %d are read"
              .formatted(entries.size(), MAX_ENTRIES));
    }
    for (JsonNode entry : entries.subList(0, Math.min(entries.size(), MAX_ENTRIES))) {
      Optional<Signer> signer = attempt(() -> reader.read(entry));
      if (signer.isPresent()) {
        return signer;
      }
    }
    return Optional.empty();
  }

  private Optional<Signer> attempt(Attempt attempt) {
    if (deadline.passed()) {
      throw new AgentException(
          ErrorCode.TIMEOUT,
          "reading the signatures took over "
              + deadline
              + "; check the registry, or raise --timeout");
    }
    try {
      return attempt.run();
    } catch (Rejection rejection) {
      rejections.add(rejection.phrase());
    } catch (AgentException failure) {
      if (failure.kind() != ErrorKind.NOT_FOUND && !BROKEN.contains(failure.code())) {
        throw failure;
      }
      rejections.add("a signature or referrer that cannot be read (" + failure.code() + ")");
    }
    return Optional.empty();
  }

  /** GitLab returns the subject itself for the referrers tag. */
  private JsonNode tagged(String tag) throws Rejection {
    Optional<Digest> digest = source.find(tag).filter(found -> !found.equals(subject));
    return digest.isPresent() ? manifest(digest.get()) : Json.object();
  }

  private JsonNode manifest(Digest digest) throws Rejection {
    return Claim.json(cached(digest, () -> source.manifest(digest)));
  }

  private byte[] blob(JsonNode layer) throws Rejection {
    Descriptor blob = descriptor(layer);
    if (blob.size() <= MAX_BYTES) {
      byte[] bytes = cached(blob.digest(), () -> source.config(blob));
      if (bytes.length <= MAX_BYTES) {
        return bytes;
      }
    }
    throw new Rejection(
        "a document of over %d KiB, which is too large for a signature".formatted(MAX_BYTES >> 10));
  }

  /** Docker Hub counts each GET of a manifest, and an unsigned image is checked in every run. */
  private byte[] cached(Digest digest, Supplier<byte[]> fetch) {
    return cache
        .get(digest)
        .orElseGet(
            () -> {
              byte[] bytes = fetch.get();
              if (bytes.length <= MAX_BYTES) {
                cache.put(digest, bytes);
              }
              return bytes;
            });
  }

  private static Descriptor descriptor(JsonNode entry) throws Rejection {
    Digest digest =
        Digest.tryParse(Json.text(entry.path("digest")))
            .orElseThrow(() -> Rejection.malformed("it has no valid digest"));
    return new Descriptor(
        Json.text(entry.path("mediaType")), digest, entry.path("size").asLong(), null);
  }
}
