package io.github.dockerdigest.resolve;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Manifest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Signature;
import io.github.dockerdigest.verify.RepositorySignatures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Decides whether a digest counts as signed. If it has no valid signature itself, those of its
 * "stand-ins" are accepted: for an index, the manifests of the wanted platforms; for a platform's
 * manifest, the index that lists it.
 */
record ImageSignatures(RepositorySignatures signatures, RemoteImages images, Reference image) {
  Signature of(Digest top, Platforms wanted) {
    Optional<Signature> stored = signatures.stored(top).or(() -> storedStandIns(top, wanted));
    if (stored.isPresent()) {
      return stored.get();
    }
    Signature own = find(top);
    if (own.verified()) {
      return own;
    }
    List<Digest> platforms = manifests(top, wanted);
    List<Digest> standIns = platforms.equals(List.of(top)) ? indexOf(top) : platforms;
    List<Signature> signed = new ArrayList<>();
    for (Digest standIn : standIns) {
      Signature signature = find(standIn);
      if (!signature.verified()) {
        boolean addsDetail =
            !signed.isEmpty()
                || !List.of(RepositorySignatures.NO_SIGNATURE, own.detail())
                    .contains(signature.detail());
        return refused(
            addsDetail
                ? new Signature(
                    top,
                    false,
                    "%s; for its %s %s, %s"
                        .formatted(
                            own.detail(),
                            standIns.equals(platforms) ? "platform manifest" : "index",
                            standIn.abbreviated(),
                            signature.detail()))
                : own);
      }
      signed.add(signature);
    }
    if (signed.isEmpty()) {
      return refused(own);
    }
    signatures.storeStandIns(top, standIns);
    return joined(top, signed);
  }

  Optional<Signature> known(Digest top) {
    return signatures.stored(top).or(() -> allStored(top, signatures.standIns(top)));
  }

  /**
   * Throws if the rule is keyless and cosign is missing, as this host is then at fault and not the
   * image.
   */
  private Signature refused(Signature signature) {
    if (signatures.needsCosign()) {
      signatures.requireCosign();
    }
    return signature;
  }

  /** The platforms that were verified earlier need not be those that are wanted now. */
  private Optional<Signature> storedStandIns(Digest top, Platforms wanted) {
    List<Digest> earlier = signatures.standIns(top);
    if (earlier.isEmpty()) {
      return Optional.empty();
    }
    List<Digest> platforms = manifests(top, wanted);
    return allStored(top, platforms.equals(List.of(top)) ? earlier : platforms);
  }

  private Optional<Signature> allStored(Digest top, List<Digest> digests) {
    List<Signature> stored =
        digests.stream().flatMap(each -> signatures.stored(each).stream()).toList();
    return stored.isEmpty() || stored.size() < digests.size()
        ? Optional.empty()
        : Optional.of(joined(top, stored));
  }

  /**
   * The entries that need a signature if {@code top} has none; itself if it is not an index. An
   * unsigned index may be forged, so this returns every entry that an engine might choose, and not
   * only the best match.
   */
  private List<Digest> manifests(Digest top, Platforms wanted) {
    if (!(Manifest.parse(images.manifest(top)) instanceof Manifest.Index index)) {
      return List.of(top);
    }
    boolean all = wanted instanceof Platforms.All;
    List<PlatformImage> selected = all ? List.of() : images.select(top, wanted);
    return index.entries().stream()
        .filter(
            entry ->
                all
                    ? !entry.isAttestation()
                    : selected.stream().anyMatch(each -> mayBeChosenFor(entry, each)))
        .map(Descriptor::digest)
        .distinct()
        .toList();
  }

  private static boolean mayBeChosenFor(Descriptor entry, PlatformImage selected) {
    Platform declared = entry.platform();
    return declared == null
        || selected.path().contains(entry.digest())
        || (List.of("", selected.platform().os()).contains(declared.os())
            && List.of("", selected.platform().architecture()).contains(declared.architecture()));
  }

  /** The tag's index, if it lists this manifest. Nothing else leads from a manifest to an index. */
  private List<Digest> indexOf(Digest manifest) {
    if (image.tag() == null) {
      return List.of();
    }
    try {
      Digest index = images.head(image.tag()).digest();
      return !index.equals(manifest)
              && images.platforms(index).stream().anyMatch(leaf -> leaf.digest().equals(manifest))
          ? List.of(index)
          : List.of();
    } catch (AgentException failure) {
      if (failure.kind() != ErrorKind.NOT_FOUND) {
        throw failure;
      }
      return List.of();
    }
  }

  private Signature find(Digest digest) {
    return signatures.find(digest, images::connection, images.deadline());
  }

  private static Signature joined(Digest top, List<Signature> parts) {
    return new Signature(
        top,
        true,
        parts.stream().map(Signature::detail).distinct().collect(Collectors.joining(", and ")));
  }
}
