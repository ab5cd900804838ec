package io.github.dockerdigest.copy;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.registry.ReadRefused;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * What a repository holds about one manifest. No index leads to any of it.
 *
 * @param cosign cosign's manifests, by their tags
 * @param referrers an index of the manifests that have this one as their subject
 */
record Attachments(Digest subject, Map<String, Document> cosign, Optional<Document> referrers) {
  private static final String SBOM = ".sbom";
  private static final List<String> COSIGN_SUFFIXES = List.of(".sig", ".att", SBOM);

  static List<String> cosignTags(Digest subject) {
    return COSIGN_SUFFIXES.stream().map(suffix -> referrersTag(subject) + suffix).toList();
  }

  /** The tag that stands in for the referrers API. */
  static String referrersTag(Digest subject) {
    return subject.algorithm() + "-" + subject.hex().substring(0, 64);
  }

  boolean isEmpty() {
    return cosign.isEmpty() && referrers.isEmpty();
  }

  /** The tags to write, so that {@code target} has these beside any of its own. */
  Map<String, Document> tagsLackingAt(DirectRepository target, DocumentReader reader) {
    Map<String, Document> wanted = new TreeMap<>(cosign);
    referrers
        .filter(list -> target.referrers(subject).isEmpty())
        .ifPresent(list -> wanted.put(referrersTag(subject), list));
    Map<String, Document> lacking = new TreeMap<>();
    wanted.forEach(
        (tag, ours) -> {
          try {
            Optional<Document> theirs = target.probe(tag).map(reader.from(target)::document);
            replacement(tag, ours, theirs).ifPresent(merged -> lacking.put(tag, merged));
          } catch (ReadRefused refused) {
            // Writing it could drop signatures that only the target has.
            LoggerFactory.getLogger(Attachments.class)
                .warn("leaving a tag as it is: {}", refused.getMessage());
          }
        });
    return lacking;
  }

  private Optional<Document> replacement(String tag, Document ours, Optional<Document> theirs) {
    // A registry that answers this tag with the subject itself would never show what was written.
    if (theirs.filter(document -> document.hasDigest(subject)).isPresent()) {
      return Optional.empty();
    }
    Document merged = tag.endsWith(SBOM) ? ours : theirs.map(ours::mergedWith).orElse(ours);
    return theirs.filter(merged::sameAs).isPresent() ? Optional.empty() : Optional.of(merged);
  }
}
