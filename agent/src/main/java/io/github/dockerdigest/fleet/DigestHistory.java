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
 * The content and the order of a tag's digests, according to the canaries' trials. A trial is a
 * period in which a canary ran one version of the image.
 */
final class DigestHistory {
  /** A digest has one content on each platform. */
  private final Map<Digest, Set<Digest>> contents = new HashMap<>();

  private final Map<Digest, Integer> positions = new HashMap<>();
  private final Map<Digest, Instant> firstStarts;

  /**
   * If both lists have the same version, {@code current} takes precedence over {@code stale},
   * because the tag may have been reverted since.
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

  boolean has(Digest digest, Digest content) {
    return contents.getOrDefault(digest, Set.of()).contains(content);
  }

  boolean isQuarantinedOn(NodeImage node, Digest digest) {
    return node.quarantined().stream()
        .anyMatch(
            quarantined ->
                quarantined.digest().equals(digest) || has(digest, quarantined.content()));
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
