package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Candidate;
import io.github.dockerdigest.plan.TagHistory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What checks have seen of a tag.
 *
 * @param answer the registry's last answer that could be pulled
 * @param confirmed the last digest that both the host and the registry had
 * @param waiting by what follows the tag: the local tag, or a swarm service
 * @param history null until the tag has moved
 */
public record Observed(
    @Nullable Digest answer,
    @Nullable Digest confirmed,
    Map<String, Waiting> waiting,
    @Nullable TagHistory history) {
  static final Observed NOTHING = new Observed(null, null, Map.of(), null);

  private static final int FOLLOWERS_SPARED = 16;

  /** Content that has not been deployed yet, and what ran when it was seen. */
  public record Waiting(@Nullable Content behind, List<Candidate> sightings) {}

  /** A follower that never saw the answer before this one is gone, and so its queue goes too. */
  public Observed answered(Digest digest) {
    Map<String, Waiting> live = new TreeMap<>(waiting);
    if (answer != null && !answer.equals(digest) && waiting.size() > FOLLOWERS_SPARED) {
      live.values()
          .removeIf(
              queue ->
                  queue.sightings().stream()
                      .noneMatch(seen -> seen.release().digest().equals(answer)));
    }
    return new Observed(digest, confirmed, live, history);
  }

  public Observed confirming(Digest digest) {
    return new Observed(answer, digest, waiting, history);
  }

  public Observed with(String follower, @Nullable Waiting queue) {
    Map<String, Waiting> changed = new TreeMap<>(waiting);
    changed.compute(follower, (same, before) -> queue);
    return new Observed(answer, confirmed, changed, history);
  }

  public Observed with(TagHistory changed) {
    return new Observed(answer, confirmed, waiting, changed);
  }
}
