package io.github.dockerdigest.copy;

import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.registry.DirectRepository.Presence;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Finds the signatures and referrers that the source has for the manifests of one image. */
final class AttachmentSearch {
  private final DirectRepository source;
  private final DocumentReader reader;
  private final Digest top;
  private final boolean thorough;
  private final Supplier<Optional<byte[]>> referrersOfTop;

  /**
   * @param thorough whether to ask about every manifest as about {@code top}, with five requests.
   *     Otherwise the list of tags stands in for four of them. It is not used for {@code top},
   *     since a pull-through cache may list only the tags that it has served.
   */
  AttachmentSearch(DirectRepository source, DocumentReader reader, Digest top, boolean thorough) {
    this.source = source;
    this.reader = reader;
    this.top = top;
    this.thorough = thorough;
    this.referrersOfTop = Lazy.of(() -> source.referrers(top));
  }

  Attachments about(Digest subject) {
    Map<String, Document> cosign = new TreeMap<>();
    for (String tag : Attachments.cosignTags(subject)) {
      tagged(tag, subject).ifPresent(document -> cosign.put(tag, document));
    }
    // If clients keep the list in a tag, it can name manifests that have been deleted.
    Optional<Document> referrers =
        fromApi(subject)
            .map(Document::new)
            .filter(list -> !list.children().isEmpty())
            .or(() -> tagged(Attachments.referrersTag(subject), subject).filter(Document::isIndex))
            .map(list -> list.retaining(each -> source.presenceOf(each) != Presence.ABSENT))
            .filter(list -> !list.children().isEmpty());
    return new Attachments(subject, cosign, referrers);
  }

  private Optional<byte[]> fromApi(Digest subject) {
    if (subject.equals(top)) {
      return referrersOfTop.get();
    }
    return thorough || referrersOfTop.get().isPresent()
        ? source.referrers(subject)
        : Optional.empty();
  }

  /** GitLab answers the referrers tag with the subject itself. */
  private Optional<Document> tagged(String tag, Digest subject) {
    boolean mayExist =
        thorough || subject.equals(top) || source.tags().map(all -> all.contains(tag)).orElse(true);
    return mayExist
        ? source.probe(tag).filter(digest -> !digest.equals(subject)).map(reader::document)
        : Optional.empty();
  }
}
