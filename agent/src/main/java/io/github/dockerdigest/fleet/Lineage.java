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

/** What canaries' trials reveal of a tag's digests: their content, and the order they came in. */
final class Lineage {
  /** A digest has one content on each platform. */
  private final Map<Digest, Set<Digest>> contents = new HashMap<>();

  private final Map<Digest, Integer> places = new HashMap<>();
  private final Map<Digest, Instant> arrivals;

  /** {@code stale} never overrules {@code current}: the tag may since have gone back. */
  Lineage(List<Trial> current, List<Trial> stale) {
    arrivals = learn(stale);
    arrivals.putAll(learn(current));
  }

  List<Digest> newestFirst() {
    return contents.keySet().stream()
        .sorted(
            Comparator.comparing(this::arrival)
                .thenComparing(digest -> places.getOrDefault(digest, 0))
                .thenComparing(Digest::hex)
                .reversed())
        .toList();
  }

  /** A move of metadata makes nothing newer. A digest that no canary remembers is the oldest. */
  boolean isNewer(Digest digest, Digest other) {
    return arrival(digest).isAfter(arrival(other));
  }

  boolean has(Digest digest, Digest content) {
    return contents.getOrDefault(digest, Set.of()).contains(content);
  }

  boolean isQuarantinedOn(NodeImage node, Digest digest) {
    return node.quarantined().stream()
        .anyMatch(bad -> bad.digest().equals(digest) || has(digest, bad.content()));
  }

  private Instant arrival(Digest digest) {
    return contents.getOrDefault(digest, Set.of()).stream()
        .map(content -> arrivals.getOrDefault(content, Instant.MIN))
        .max(Comparator.naturalOrder())
        .orElse(Instant.MIN);
  }

  /** Gives each content's earliest start, which a canary that lags behind does not disturb. */
  private Map<Digest, Instant> learn(List<Trial> trials) {
    Map<Digest, Instant> earliest = new HashMap<>();
    for (Trial trial : trials) {
      earliest.merge(trial.content(), trial.since(), BinaryOperator.minBy(Instant::compareTo));
      for (Digest digest : trial.digests()) {
        contents.computeIfAbsent(digest, same -> new HashSet<>()).add(trial.content());
        places.merge(digest, trial.digests().indexOf(digest), Math::max);
      }
    }
    return earliest;
  }
}
