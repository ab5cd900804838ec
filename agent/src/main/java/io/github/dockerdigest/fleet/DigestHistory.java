package io.github.dockerdigest.fleet;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Trial;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * Orders a tag's digests by age, and maps each to its content (a fingerprint of the layers and run
 * settings). Both come from {@link Trial}s: the periods in which a canary node ran one version of
 * the image.
 */
final class DigestHistory {
  /** A digest has one content on each platform. */
  private final Map<Digest, Set<Digest>> contents = new HashMap<>();

  /** Each digest's index in its trial's list, which orders digests that have the same content. */
  private final Map<Digest, Integer> positions = new HashMap<>();

  private final Map<Digest, Instant> firstStarts;

  /**
   * If both lists have the same content, its start time is taken from {@code current}, because the
   * tag may have been reverted since.
   *
   * @param current the trials of the canaries that still report
   * @param stale may also have the trials of canaries that have stopped reporting
   */
  DigestHistory(List<Trial> current, List<Trial> stale) {
    firstStarts = addTrials(stale);
    firstStarts.putAll(addTrials(current));
  }

  List<Digest> newestFirst() {
    return contents.keySet().stream()
        .sorted(
            Comparator.comparing(this::firstStart)
                .thenComparing(digest -> positions.getOrDefault(digest, 0))
                .thenComparing(Digest::hex)
                .reversed())
        .toList();
  }

  /** Digests with the same content are equally new. A digest that is in no trial is the oldest. */
  boolean isNewer(Digest digest, Digest other) {
    return firstStart(digest).isAfter(firstStart(other));
  }

  boolean hasContent(Digest digest, Digest content) {
    return contents.getOrDefault(digest, Set.of()).contains(content);
  }

  boolean isQuarantinedOn(NodeImage node, Digest digest) {
    return node.quarantined().stream()
        .anyMatch(
            quarantined ->
                quarantined.digest().equals(digest) || hasContent(digest, quarantined.content()));
  }

  private Instant firstStart(Digest digest) {
    return contents.getOrDefault(digest, Set.of()).stream()
        .map(content -> firstStarts.getOrDefault(content, Instant.MIN))
        .max(Comparator.naturalOrder())
        .orElse(Instant.MIN);
  }

  /**
   * Records the trials, and returns when each content first started. A canary that updates late
   * does not change that time.
   */
  private Map<Digest, Instant> addTrials(List<Trial> trials) {
    Map<Digest, Instant> earliest = new HashMap<>();
    for (Trial trial : trials) {
      earliest.merge(trial.content(), trial.since(), BinaryOperator.minBy(Instant::compareTo));
      for (Digest digest : trial.digests()) {
        contents.computeIfAbsent(digest, same -> new HashSet<>()).add(trial.content());
        positions.merge(digest, trial.digests().indexOf(digest), Math::max);
      }
    }
    return earliest;
  }
}
