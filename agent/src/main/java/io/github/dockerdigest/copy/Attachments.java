package io.github.dockerdigest.copy;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.registry.DirectRepository;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a repository holds about one manifest. No index leads to any of it.
 *
 * @param cosign cosign's manifests, by their tags
 * @param referrers an index of the manifests that have this one as their subject
 */
record Attachments(Digest subject, Map<String, Document> cosign, Optional<Document> referrers) {
  private static final String SBOM = ".sbom";
  private static final List<String> COSIGN_SUFFIXES = List.of(".sig", ".att", SBOM);

  static Attachments read(DirectRepository source, Digest subject) {
    Map<String, Document> cosign = new TreeMap<>();
    for (String suffix : COSIGN_SUFFIXES) {
      String tag = tagFor(subject) + suffix;
      Document.at(source, tag).ifPresent(document -> cosign.put(tag, document));
    }
    // Where clients keep the list in a tag, it can name manifests that have been deleted.
    Optional<Document> referrers =
        source
            .referrers(subject)
            .map(Document::new)
            .filter(list -> !list.children().isEmpty())
            .or(() -> Document.at(source, tagFor(subject)).filter(Document::isIndex))
            .map(list -> list.retaining(source::hasManifest))
            .filter(list -> !list.children().isEmpty());
    return new Attachments(subject, cosign, referrers);
  }

  boolean isEmpty() {
    return cosign.isEmpty() && referrers.isEmpty();
  }

  /** The tags to write, so that {@code target} has these beside any of its own. */
  Map<String, Document> tagsLackingAt(DirectRepository target) {
    Map<String, Document> wanted = new TreeMap<>(cosign);
    referrers
        .filter(list -> target.referrers(subject).isEmpty())
        .ifPresent(list -> wanted.put(tagFor(subject), list));
    Map<String, Document> lacking = new TreeMap<>();
    wanted.forEach(
        (tag, ours) -> {
          Optional<Document> theirs = Document.at(target, tag);
          Document merged = tag.endsWith(SBOM) ? ours : theirs.map(ours::mergedWith).orElse(ours);
          if (theirs.filter(merged::sameAs).isEmpty()) {
            lacking.put(tag, merged);
          }
        });
    return lacking;
  }

  /** The tag that stands in for the referrers API. */
  private static String tagFor(Digest subject) {
    return subject.algorithm() + "-" + subject.hex().substring(0, 64);
  }
}
