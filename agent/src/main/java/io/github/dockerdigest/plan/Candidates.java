package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.ImageVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Keeps the list of what may yet be deployed, oldest first, so that a busy tag is not starved. */
public final class Candidates {
  static final int LIMIT = 64;

  private Candidates() {}

  /**
   * The list after the registry has answered {@code latest}.
   *
   * @param floor what was deployed or has failed: going to anything older would be a downgrade
   */
  public static List<Candidate> after(
      List<Candidate> before, ImageVersion latest, Predicate<ImageVersion> floor, Instant now) {
    List<Candidate> sightings = new ArrayList<>();
    Instant firstSeen = now;
    for (Candidate sighting : before) {
      if (sighting.release().sameAs(latest)) {
        // Whatever came after it has been withdrawn.
        firstSeen = sighting.firstSeen().isAfter(now) ? now : sighting.firstSeen();
        break;
      }
      sightings.add(sighting);
      if (floor.test(sighting.release())) {
        sightings.clear();
      }
    }
    if (floor.test(latest)) {
      sightings.clear();
    }
    sightings.add(new Candidate(latest, firstSeen));
    if (sightings.size() > LIMIT) {
      sightings.remove(mostCrowded(sightings));
    }
    return List.copyOf(sightings);
  }

  private static int mostCrowded(List<Candidate> sightings) {
    return IntStream.range(1, sightings.size() - 1)
        .boxed()
        .min(
            Comparator.comparing(
                index ->
                    Duration.between(
                        sightings.get(index - 1).firstSeen(),
                        sightings.get(index + 1).firstSeen())))
        .orElseThrow();
  }
}
