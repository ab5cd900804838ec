package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Sighting;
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
 */
public record Observed(
    @Nullable Digest answer, @Nullable Digest confirmed, Map<String, Waiting> waiting) {
  static final Observed NOTHING = new Observed(null, null, Map.of());

  /** Content that has not been deployed yet, and what ran when it was seen. */
  public record Waiting(@Nullable Content behind, List<Sighting> sightings) {}

  public Observed answered(Digest digest) {
    return new Observed(digest, confirmed, waiting);
  }

  public Observed confirming(Digest digest) {
    return new Observed(answer, digest, waiting);
  }

  public Observed with(String follower, @Nullable Waiting queue) {
    Map<String, Waiting> changed = new TreeMap<>(waiting);
    changed.compute(follower, (same, before) -> queue);
    return new Observed(answer, confirmed, changed);
  }
}
