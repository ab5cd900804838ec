package io.github.dockerdigest.copy;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.registry.DirectRepository;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * The signatures and referrers of one manifest. The image's index does not list them.
 *
 * @param subject the digest of the manifest that they are attached to
 * @param cosign cosign's manifests, by tag
 * @param referrers an index of the manifests that have this manifest as their subject
 */
record Attachments(
    Digest subject, Map<String, RawManifest> cosign, Optional<RawManifest> referrers) {
  private static final String SBOM = ".sbom";
  private static final List<String> COSIGN_SUFFIXES = List.of(".sig", ".att", SBOM);

  static List<String> cosignTags(Digest subject) {
    return COSIGN_SUFFIXES.stream().map(suffix -> referrersTag(subject) + suffix).toList();
  }

  /**
   * The fallback for the referrers API. See
   * https://github.com/opencontainers/distribution-spec/blob/main/spec.md#referrers-tag-schema
   */
  static String referrersTag(Digest subject) {
    return subject.algorithm() + "-" + subject.hex().substring(0, 64);
  }

  boolean isEmpty() {
    return cosign.isEmpty() && referrers.isEmpty();
  }

  /** The tags to push so that {@code target} has these attachments in addition to its own. */
  Map<String, RawManifest> tagsMissingAt(DirectRepository target, ManifestReader reader) {
    Map<String, RawManifest> wanted = new TreeMap<>(cosign);
    referrers
        .filter(list -> target.referrers(subject).isEmpty())
        .ifPresent(list -> wanted.put(referrersTag(subject), list));
    Map<String, RawManifest> missing = new TreeMap<>();
    wanted.forEach(
        (tag, atSource) -> {
          try {
            Optional<RawManifest> atTarget = target.probe(tag).map(reader.from(target)::read);
            replacement(tag, atSource, atTarget).ifPresent(merged -> missing.put(tag, merged));
          } catch (AgentException refused) {
            if (!DirectRepository.isReadRefused(refused)) {
              throw refused;
            }
            // Overwriting the tag could drop signatures that only the target has.
            LoggerFactory.getLogger(Attachments.class)
                .warn("leaving a tag as it is: {}", refused.getMessage());
          }
        });
    return missing;
  }

  private Optional<RawManifest> replacement(
      String tag, RawManifest atSource, Optional<RawManifest> atTarget) {
    // A registry that returns the subject itself for this tag would never show what was pushed.
    if (atTarget.filter(manifest -> manifest.hasDigest(subject)).isPresent()) {
      return Optional.empty();
    }
    RawManifest merged =
        tag.endsWith(SBOM) ? atSource : atTarget.map(atSource::mergedWith).orElse(atSource);
    return atTarget.filter(merged::sameAs).isPresent() ? Optional.empty() : Optional.of(merged);
  }
}
