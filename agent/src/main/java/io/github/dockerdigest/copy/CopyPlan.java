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

/** The part of a cargo that the target lacks. Until the very end, nothing touches its tag. */
final class CopyPlan {
  private static final int BLOBS_AT_ONCE = 4;

  private final ArtifactGraph cargo;
  private final DirectRepository target;
  private final List<Descriptor> blobs;
  private final DocumentReader reader;

  /** In the cargo's order. Those that the target refuses to serve are sent again. */
  private final Map<Digest, Presence> manifests = new LinkedHashMap<>();

  CopyPlan(ArtifactGraph cargo, DirectRepository target, DocumentReader reader) {
    this.cargo = cargo;
    this.reader = reader;
    this.target = target;
    // The largest go first, so that none of them is left to run alone at the end.
    this.blobs =
        lacking(cargo.blobs(), target::hasBlob).stream()
            .sorted(Comparator.comparingLong(Descriptor::size).reversed())
            .toList();
    Threads.map(
            cargo.manifests().keySet(),
            ArtifactGraph.REQUESTS_AT_ONCE,
            digest -> Map.entry(digest, target.presenceOf(digest)))
        .stream()
        .filter(entry -> entry.getValue() != Presence.PRESENT)
        .forEach(entry -> manifests.put(entry.getKey(), entry.getValue()));
  }

  /**
   * For a target that has the image. It asks about no blob, as a manifest is pushed after its
   * blobs.
   */
  static boolean lacksAttachments(
      ArtifactGraph cargo, DirectRepository target, DocumentReader reader) {
    return Threads.map(cargo.referrers(), ArtifactGraph.REQUESTS_AT_ONCE, target::presenceOf)
            .contains(Presence.ABSENT)
        || !attachmentTags(cargo, target, reader).isEmpty();
  }

  boolean isEmpty() {
    return blobs.isEmpty()
        && !manifests.containsValue(Presence.ABSENT)
        && attachmentTags(cargo, target, reader).isEmpty();
  }

  /** What {@link #deliver} would send, if it could mount nothing. */
  BlobCounts forecast() {
    return counts(blobs);
  }

  /** Sends all but the tag. */
  BlobCounts deliver(DirectRepository source, Digest top, CopyProgress progress) {
    List<Descriptor> sent = sendBlobs(new BlobTransfer(source, target), progress);
    for (Digest digest : manifests.keySet()) {
      // The top one comes with the tag, unless an attachment needs its subject before that.
      if (!digest.equals(top) || !cargo.attachments().isEmpty()) {
        requireNonNull(cargo.manifests().get(digest)).pushTo(target, digest.toString());
      }
    }
    // Asked only now, as a repository that is still empty shows no referrers API.
    attachmentTags(cargo, target, reader).forEach((tag, document) -> document.pushTo(target, tag));
    return counts(sent);
  }

  /** After a failure no blob is begun, and those under way end: the next run is spared them. */
  private List<Descriptor> sendBlobs(BlobTransfer transfer, CopyProgress progress) {
    long total = bytes(blobs);
    AtomicLong done = new AtomicLong();
    List<AgentException> failures = new CopyOnWriteArrayList<>();
    Function<Descriptor, Optional<Descriptor>> send =
        blob -> {
          AtomicLong counted = new AtomicLong();
          LongConsumer position =
              now ->
                  progress.sent(
                      target.repository(), done.addAndGet(now - counted.getAndSet(now)), total);
          try {
            boolean uploaded =
                failures.isEmpty() && transfer.move(blob, position) == BlobTransfer.Way.UPLOADED;
            position.accept(blob.size());
            return uploaded ? Optional.of(blob) : Optional.empty();
          } catch (AgentException failure) {
            failures.add(failure);
            return Optional.empty();
          }
        };
    List<Optional<Descriptor>> sent = Threads.map(blobs, BLOBS_AT_ONCE, send);
    progress.ended();
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return sent.stream().flatMap(Optional::stream).toList();
  }

  private static Map<String, Document> attachmentTags(
      ArtifactGraph cargo, DirectRepository target, DocumentReader reader) {
    Map<String, Document> tags = new TreeMap<>();
    Threads.map(
            cargo.attachments(),
            ArtifactGraph.REQUESTS_AT_ONCE,
            each -> each.tagsLackingAt(target, reader))
        .forEach(tags::putAll);
    return tags;
  }

  private BlobCounts counts(List<Descriptor> sent) {
    return new BlobCounts(
        sent.size(), bytes(sent), blobs.size() - sent.size(), cargo.blobs().size() - blobs.size());
  }

  private static long bytes(List<Descriptor> blobs) {
    return blobs.stream().mapToLong(Descriptor::size).sum();
  }

  private static <T> List<T> lacking(Collection<T> parts, Predicate<T> present) {
    return Threads.map(
            parts,
            ArtifactGraph.REQUESTS_AT_ONCE,
            part -> Optional.of(part).filter(present.negate()))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }
}
