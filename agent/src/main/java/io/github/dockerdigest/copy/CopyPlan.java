package io.github.dockerdigest.copy;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.registry.BlobTransfer;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.registry.DirectRepository.Presence;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/**
 * The part of an {@link ArtifactGraph} that the target is missing. Sending it does not change the
 * target's tag.
 */
final class CopyPlan {
  private static final int CONCURRENT_BLOBS = 4;

  private final ArtifactGraph graph;
  private final DirectRepository target;
  private final List<Descriptor> blobs;
  private final ManifestReader reader;

  /** In push order. Manifests that the target refuses to serve are pushed again. */
  private final Map<Digest, Presence> manifests = new LinkedHashMap<>();

  CopyPlan(ArtifactGraph graph, DirectRepository target, ManifestReader reader) {
    this.graph = graph;
    this.reader = reader;
    this.target = target;
    // Start with the largest, so that no large blob is left to upload alone at the end.
    this.blobs =
        missing(graph.blobs(), target::hasBlob).stream()
            .sorted(Comparator.comparingLong(Descriptor::size).reversed())
            .toList();
    Threads.map(
            graph.manifests().keySet(),
            ArtifactGraph.CONCURRENT_REQUESTS,
            digest -> Map.entry(digest, target.presenceOf(digest)))
        .stream()
        .filter(entry -> entry.getValue() != Presence.PRESENT)
        .forEach(entry -> manifests.put(entry.getKey(), entry.getValue()));
  }

  /**
   * Whether a target that already has the image lacks a signature or a referrer. Blobs are not
   * checked, because a manifest is pushed after its blobs.
   */
  static boolean lacksAttachments(
      ArtifactGraph graph, DirectRepository target, ManifestReader reader) {
    return Threads.map(graph.referrers(), ArtifactGraph.CONCURRENT_REQUESTS, target::presenceOf)
            .contains(Presence.ABSENT)
        || !attachmentTags(graph, target, reader).isEmpty();
  }

  RawManifest manifest(Digest digest) {
    return requireNonNull(graph.manifests().get(digest));
  }

  boolean isEmpty() {
    return blobs.isEmpty()
        && !manifests.containsValue(Presence.ABSENT)
        && attachmentTags(graph, target, reader).isEmpty();
  }

  /** What {@link #send} would upload if no blob could be mounted. */
  BlobCounts estimate() {
    return counts(blobs);
  }

  /** Sends everything except the tag. */
  BlobCounts send(DirectRepository source, Digest top, CopyProgress progress) {
    List<Descriptor> sent = sendBlobs(new BlobTransfer(source, target), progress);
    for (Digest digest : manifests.keySet()) {
      // The top-level manifest is pushed with the tag, unless an attachment refers to it.
      if (!digest.equals(top) || !graph.attachments().isEmpty()) {
        manifest(digest).pushTo(target, digest.toString());
      }
    }
    // Check this last, because the referrers API of an empty repository returns 404.
    attachmentTags(graph, target, reader).forEach((tag, manifest) -> manifest.pushTo(target, tag));
    return counts(sent);
  }

  /** After an error no new upload starts. Running uploads finish, so the next run can skip them. */
  private List<Descriptor> sendBlobs(BlobTransfer transfer, CopyProgress progress) {
    long total = bytes(blobs);
    AtomicLong done = new AtomicLong();
    List<AgentException> failures = new CopyOnWriteArrayList<>();
    Function<Descriptor, Optional<Descriptor>> upload =
        blob -> {
          AtomicLong counted = new AtomicLong();
          LongConsumer position =
              now ->
                  progress.sent(
                      target.repository(), done.addAndGet(now - counted.getAndSet(now)), total);
          try {
            boolean uploaded =
                failures.isEmpty()
                    && transfer.transfer(blob, position) == BlobTransfer.Method.UPLOADED;
            position.accept(blob.size());
            return uploaded ? Optional.of(blob) : Optional.empty();
          } catch (AgentException failure) {
            failures.add(failure);
            return Optional.empty();
          }
        };
    List<Optional<Descriptor>> sent = Threads.map(blobs, CONCURRENT_BLOBS, upload);
    progress.ended();
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return sent.stream().flatMap(Optional::stream).toList();
  }

  private static Map<String, RawManifest> attachmentTags(
      ArtifactGraph graph, DirectRepository target, ManifestReader reader) {
    Map<String, RawManifest> tags = new TreeMap<>();
    Threads.map(
            graph.attachments(),
            ArtifactGraph.CONCURRENT_REQUESTS,
            each -> each.tagsMissingAt(target, reader))
        .forEach(tags::putAll);
    return tags;
  }

  private BlobCounts counts(List<Descriptor> sent) {
    return new BlobCounts(
        sent.size(), bytes(sent), blobs.size() - sent.size(), graph.blobs().size() - blobs.size());
  }

  private static long bytes(List<Descriptor> blobs) {
    return blobs.stream().mapToLong(Descriptor::size).sum();
  }

  private static <T> List<T> missing(Collection<T> parts, Predicate<T> present) {
    return Threads.map(
            parts,
            ArtifactGraph.CONCURRENT_REQUESTS,
            part -> Optional.of(part).filter(present.negate()))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }
}
