package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Maintains the list of a tag's image versions that may still be deployed, oldest first. Without
 * it, a tag that moves more often than the minimum age ({@code min-age}) would never be deployed.
 */
public final class Candidates {
  static final int LIMIT = 64;

  private Candidates() {}

  /** The list after the registry has answered {@code latest}. */
  public static List<Candidate> after(
      TagState.@Nullable Waiting before,
      @Nullable Content deployed,
      ImageVersion latest,
      Holds holds) {
    // Deploying anything older than what runs, or than what has failed, would be a downgrade.
    Predicate<ImageVersion> supersedesOlder =
        version -> version.content().sameAs(deployed) || holds.quarantines(version);
    Instant now = holds.now().toInstant();
    List<Candidate> candidates = new ArrayList<>();
    Instant firstSeen = now;
    for (Candidate candidate : newerThan(deployed, before, latest)) {
      if (candidate.version().sameAs(latest)) {
        // The tag has moved back, so later candidates were withdrawn.
        firstSeen = candidate.firstSeen().isAfter(now) ? now : candidate.firstSeen();
        break;
      }
      candidates.add(candidate);
      if (supersedesOlder.test(candidate.version())) {
        candidates.clear();
      }
    }
    if (supersedesOlder.test(latest)) {
      candidates.clear();
    }
    candidates.add(new Candidate(latest, firstSeen));
    if (candidates.size() > LIMIT) {
      candidates.remove(closestToItsNeighbours(candidates));
    }
    return List.copyOf(candidates);
  }

  /**
   * The earlier candidates. If someone has deployed content that was never a candidate, they may
   * all be older than that content, so only {@code latest} is kept.
   */
  private static List<Candidate> newerThan(
      @Nullable Content deployed, TagState.@Nullable Waiting before, ImageVersion latest) {
    if (before == null) {
      return List.of();
    }
    boolean orderIsKnown =
        deployed == null
            || deployed.sameAs(before.deployed())
            || before.candidates().stream()
                .anyMatch(each -> deployed.sameAs(each.version().content()));
    return before.candidates().stream()
        .filter(each -> orderIsKnown || each.version().sameAs(latest))
        .toList();
  }

  /** The index of the candidate whose removal leaves the smallest gap in time. */
  private static int closestToItsNeighbours(List<Candidate> candidates) {
    return IntStream.range(1, candidates.size() - 1)
        .boxed()
        .min(
            Comparator.comparing(
                index ->
                    Duration.between(
                        candidates.get(index - 1).firstSeen(),
                        candidates.get(index + 1).firstSeen())))
        .orElseThrow();
  }
}
