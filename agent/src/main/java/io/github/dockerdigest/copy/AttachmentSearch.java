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
  private final ManifestReader reader;
  private final Digest top;
  private final boolean thorough;
  private final Supplier<Optional<byte[]>> referrersOfTop;

  /**
   * Creates a search for the image whose top-level manifest is {@code top}. Each manifest takes up
   * to five requests: three for cosign's tags, one to the referrers API, and one for its fallback
   * tag.
   *
   * @param thorough whether to send all five for every manifest. Otherwise only the tags in the
   *     repository's tag list are requested. The tags of {@code top} are always requested, because
   *     a pull-through cache may list only the tags that it has served.
   */
  AttachmentSearch(DirectRepository source, ManifestReader reader, Digest top, boolean thorough) {
    this.source = source;
    this.reader = reader;
    this.top = top;
    this.thorough = thorough;
    this.referrersOfTop = Lazy.of(() -> source.referrers(top));
  }

  Attachments find(Digest subject) {
    Map<String, RawManifest> cosign = new TreeMap<>();
    for (String tag : Attachments.cosignTags(subject)) {
      tagged(tag, subject).ifPresent(manifest -> cosign.put(tag, manifest));
    }
    // A list that clients maintain in a tag can refer to deleted manifests.
    Optional<RawManifest> referrers =
        fromApi(subject)
            .map(RawManifest::new)
            .filter(list -> !list.children().isEmpty())
            .or(
                () ->
                    tagged(Attachments.referrersTag(subject), subject).filter(RawManifest::isIndex))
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

  /**
   * Reads the manifest under a tag. The subject itself is ignored, because GitLab returns it for
   * the referrers tag.
   */
  private Optional<RawManifest> tagged(String tag, Digest subject) {
    boolean mayExist =
        thorough || subject.equals(top) || source.tags().map(all -> all.contains(tag)).orElse(true);
    return mayExist
        ? source.probe(tag).filter(digest -> !digest.equals(subject)).map(reader::read)
        : Optional.empty();
  }
}
