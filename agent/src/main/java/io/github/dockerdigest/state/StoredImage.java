package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Candidate;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.Relations;
import io.github.dockerdigest.plan.TagState;
import io.github.dockerdigest.state.StoredVersion.StoredContent;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An {@link ImageRecord} on disk. {@code puppet} may be null, but a file that lacks the field is
 * damaged.
 *
 * @param observed the {@link TagState}
 * @param groupUpdate see {@link Relations}
 */
record StoredImage(
    Reference image,
    StoredObserved observed,
    StoredDeployed deployed,
    List<StoredVersion> quarantine,
    @JsonProperty(required = true) @Nullable StoredResource puppet,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant groupUpdate,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StoredPreviousTag previousTag) {
  static StoredImage of(ImageRecord record) {
    return new StoredImage(
        record.image(),
        StoredObserved.of(record.tag()),
        StoredDeployed.of(record.deployed()),
        StoredVersion.ofAll(record.quarantine()),
        Nullables.map(record.puppet(), StoredResource::of),
        record.relations().groupUpdate(),
        Nullables.map(record.relations().previousTag(), StoredPreviousTag::of));
  }

  ImageRecord toRecord() {
    return new ImageRecord(
        requireNonNull(image),
        observed.toTagState(),
        deployed.toDeployed(),
        StoredVersion.toVersions(quarantine),
        Nullables.map(puppet, StoredResource::toSpec),
        new Relations(groupUpdate, Nullables.map(previousTag, StoredPreviousTag::toPreviousTag)));
  }

  record StoredObserved(
      @Nullable Digest lastDigest,
      @Nullable Digest confirmedDigest,
      Map<String, StoredQueue> waiting,
      @Nullable StoredTagHistory history) {
    static StoredObserved of(TagState observed) {
      Map<String, StoredQueue> waiting = new TreeMap<>();
      observed.waiting().forEach((name, queue) -> waiting.put(name, StoredQueue.of(queue)));
      return new StoredObserved(
          observed.lastAnswer(),
          observed.confirmed(),
          waiting,
          Nullables.map(observed.history(), StoredTagHistory::of));
    }

    TagState toTagState() {
      Map<String, TagState.Waiting> queues = new TreeMap<>();
      waiting.forEach((name, queue) -> queues.put(name, queue.toWaiting()));
      return new TagState(
          lastDigest, confirmedDigest, queues, Nullables.map(history, StoredTagHistory::toHistory));
    }
  }

  record StoredQueue(@Nullable StoredContent running, List<StoredCandidate> candidates) {
    static StoredQueue of(TagState.Waiting queue) {
      return new StoredQueue(
          Nullables.map(queue.deployed(), StoredContent::of),
          queue.candidates().stream().map(StoredCandidate::of).toList());
    }

    TagState.Waiting toWaiting() {
      return new TagState.Waiting(
          Nullables.map(running, StoredContent::toContent),
          candidates.stream().map(StoredCandidate::toCandidate).toList());
    }
  }

  record StoredCandidate(StoredVersion version, Instant firstSeen) {
    static StoredCandidate of(Candidate candidate) {
      return new StoredCandidate(StoredVersion.of(candidate.version()), candidate.firstSeen());
    }

    Candidate toCandidate() {
      return new Candidate(version.toVersion(), requireNonNull(firstSeen));
    }
  }
}
