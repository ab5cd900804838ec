package io.github.dockerdigest.copy;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.registry.DirectRepository;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** All that belongs to one digest of the source: platforms, attestations, referrers, signatures. */
final class ArtifactGraph {
  static final int REQUESTS_AT_ONCE = 8;

  private static final int DEEPEST = 8;
  private static final int MOST_MANIFESTS = 2000;
  private static final int MOST_BYTES = 8 << 20;

  private final DirectRepository source;
  private final DocumentReader reader;
  private final AttachmentSearch search;
  private final Map<Digest, Document> manifests = new LinkedHashMap<>();
  private final Map<Digest, Descriptor> blobs = new LinkedHashMap<>();
  private final List<Attachments> attachments = new ArrayList<>();
  private final AtomicInteger documentsHeld = new AtomicInteger();
  private final AtomicLong bytesHeld = new AtomicLong();

  private ArtifactGraph(DirectRepository source, DocumentReader reader, AttachmentSearch search) {
    this.source = source;
    this.reader = reader;
    this.search = search;
  }

  /** For {@code thorough}, see {@link AttachmentSearch}. */
  static ArtifactGraph of(
      DirectRepository source, DocumentReader reader, Digest top, boolean thorough) {
    ArtifactGraph cargo =
        new ArtifactGraph(source, reader, new AttachmentSearch(source, reader, top, thorough));
    cargo.load(List.of(top), 1);
    cargo.loadAttachments();
    return cargo;
  }

  /** In an order that a registry accepts: each comes after all that it lists. */
  Map<Digest, Document> manifests() {
    return manifests;
  }

  Collection<Descriptor> blobs() {
    return blobs.values();
  }

  List<Attachments> attachments() {
    return attachments;
  }

  /** The manifests that have one of the others as their subject. */
  List<Digest> referrers() {
    return attachments.stream()
        .flatMap(each -> each.referrers().stream())
        .flatMap(list -> list.children().stream())
        .toList();
  }

  private void load(List<Digest> digests, int depth) {
    List<Digest> fresh =
        digests.stream().distinct().filter(digest -> !manifests.containsKey(digest)).toList();
    if (depth > DEEPEST && !fresh.isEmpty()) {
      throw tooLarge("indexes nested deeper than " + DEEPEST + " levels");
    }
    List<Document> documents =
        Threads.map(fresh, REQUESTS_AT_ONCE, digest -> hold(reader.document(digest)));
    for (int i = 0; i < fresh.size(); i++) {
      loadParts(documents.get(i), depth);
      manifests.putIfAbsent(fresh.get(i), documents.get(i));
    }
  }

  private void loadParts(Document document, int depth) {
    load(document.children(), depth + 1);
    document.blobs().forEach(blob -> blobs.putIfAbsent(blob.digest(), blob));
  }

  /** A referrer can have attachments too, as a signed SBOM has. */
  private void loadAttachments() {
    int asked = 0;
    while (asked < manifests.size()) {
      List<Digest> subjects = manifests.keySet().stream().skip(asked).toList();
      asked = manifests.size();
      for (Attachments found : Threads.map(subjects, REQUESTS_AT_ONCE, this::attachmentsOf)) {
        found.cosign().values().forEach(document -> loadParts(document, 1));
        found.referrers().ifPresent(list -> loadParts(list, 1));
        if (!found.isEmpty()) {
          attachments.add(found);
        }
      }
    }
  }

  private Attachments attachmentsOf(Digest subject) {
    Attachments found = search.about(subject);
    found.cosign().values().forEach(this::hold);
    found.referrers().ifPresent(this::hold);
    return found;
  }

  private Document hold(Document document) {
    if (documentsHeld.incrementAndGet() > MOST_MANIFESTS
        || bytesHeld.addAndGet(document.size()) > MOST_BYTES) {
      throw tooLarge(
          "over %d manifests, or %d MiB of them".formatted(MOST_MANIFESTS, MOST_BYTES >> 20));
    }
    return document;
  }

  private AgentException tooLarge(String what) {
    return new AgentException(
        ErrorKind.BAD_RESPONSE,
        "the image in %s has %s; push a plainer one, or copy one platform with --platform"
            .formatted(source.repository().familiar(), what));
  }
}
