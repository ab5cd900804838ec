package io.github.dockerdigest.copy;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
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

/**
 * The manifests and blobs that must be copied for one digest in the source registry: platforms,
 * attestations, referrers and signatures.
 */
final class ArtifactGraph {
  static final int CONCURRENT_REQUESTS = 8;

  private static final int MAX_DEPTH = 8;
  private static final int MAX_MANIFESTS = 2000;
  private static final int MAX_BYTES = 8 << 20;

  private final DirectRepository source;
  private final ManifestReader reader;
  private final AttachmentSearch search;
  private final Map<Digest, RawManifest> manifests = new LinkedHashMap<>();
  private final Map<Digest, Descriptor> blobs = new LinkedHashMap<>();
  private final List<Attachments> attachments = new ArrayList<>();
  private final AtomicInteger manifestCount = new AtomicInteger();
  private final AtomicLong byteCount = new AtomicLong();

  private ArtifactGraph(DirectRepository source, ManifestReader reader, AttachmentSearch search) {
    this.source = source;
    this.reader = reader;
    this.search = search;
  }

  /**
   * Loads the graph of the top-level manifest {@code top}. For {@code thorough}, see {@link
   * AttachmentSearch}.
   */
  static ArtifactGraph of(
      DirectRepository source, ManifestReader reader, Digest top, boolean thorough) {
    ArtifactGraph graph =
        new ArtifactGraph(source, reader, new AttachmentSearch(source, reader, top, thorough));
    graph.load(List.of(top), 1);
    graph.loadAttachments();
    return graph;
  }

  /** In push order: each manifest comes after all the manifests that it lists. */
  Map<Digest, RawManifest> manifests() {
    return manifests;
  }

  Collection<Descriptor> blobs() {
    return blobs.values();
  }

  List<Attachments> attachments() {
    return attachments;
  }

  /** The manifests whose OCI {@code subject} is another manifest in this graph. */
  List<Digest> referrers() {
    return attachments.stream()
        .flatMap(each -> each.referrers().stream())
        .flatMap(list -> list.children().stream())
        .toList();
  }

  private void load(List<Digest> digests, int depth) {
    List<Digest> unseen =
        digests.stream().distinct().filter(digest -> !manifests.containsKey(digest)).toList();
    if (depth > MAX_DEPTH && !unseen.isEmpty()) {
      throw tooLarge("indexes nested deeper than " + MAX_DEPTH + " levels");
    }
    List<RawManifest> loaded =
        Threads.map(unseen, CONCURRENT_REQUESTS, digest -> count(reader.read(digest)));
    for (int i = 0; i < unseen.size(); i++) {
      loadParts(loaded.get(i), depth);
      manifests.putIfAbsent(unseen.get(i), loaded.get(i));
    }
  }

  private void loadParts(RawManifest manifest, int depth) {
    load(manifest.children(), depth + 1);
    manifest.blobs().forEach(blob -> blobs.putIfAbsent(blob.digest(), blob));
  }

  /** A referrer can have attachments too, as a signed SBOM has. */
  private void loadAttachments() {
    int searched = 0;
    while (searched < manifests.size()) {
      List<Digest> subjects = manifests.keySet().stream().skip(searched).toList();
      searched = manifests.size();
      for (Attachments found : Threads.map(subjects, CONCURRENT_REQUESTS, this::attachmentsOf)) {
        found.cosign().values().forEach(manifest -> loadParts(manifest, 1));
        found.referrers().ifPresent(list -> loadParts(list, 1));
        if (!found.isEmpty()) {
          attachments.add(found);
        }
      }
    }
  }

  private Attachments attachmentsOf(Digest subject) {
    Attachments found = search.find(subject);
    found.cosign().values().forEach(this::count);
    found.referrers().ifPresent(this::count);
    return found;
  }

  private RawManifest count(RawManifest manifest) {
    if (manifestCount.incrementAndGet() > MAX_MANIFESTS
        || byteCount.addAndGet(manifest.size()) > MAX_BYTES) {
      throw tooLarge(
          "over %d manifests, or %d MiB of them".formatted(MAX_MANIFESTS, MAX_BYTES >> 20));
    }
    return manifest;
  }

  private AgentException tooLarge(String what) {
    return new AgentException(
        ErrorCode.LIMIT_EXCEEDED,
        "the image in %s has %s; push a smaller image, or copy one platform with --platform"
            .formatted(source.repository().familiar(), what));
  }
}
