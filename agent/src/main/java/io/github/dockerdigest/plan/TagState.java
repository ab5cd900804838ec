package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What earlier checks have stored about a tag.
 *
 * @param lastAnswer the last digest from the registry that could be pulled
 * @param confirmed the last digest that both the host and the registry had
 * @param waiting the versions that are not deployed yet, for each follower. A follower is what gets
 *     updated from the registry's tag: the local tag, or a swarm service
 * @param history null until the tag has moved
 */
public record TagState(
    @Nullable Digest lastAnswer,
    @Nullable Digest confirmed,
    Map<String, Waiting> waiting,
    @Nullable TagHistory history) {

  static final TagState EMPTY = new TagState(null, null, Map.of(), null);
  private static final int FOLLOWERS_ALWAYS_KEPT = 16;

  /** Content that is not deployed yet, and what was deployed when it was seen. */
  public record Waiting(@Nullable Content deployed, List<Candidate> candidates) {
    boolean has(Digest digest) {
      return candidates.stream().anyMatch(each -> each.version().digest().equals(digest));
    }
  }

  /**
   * Stores the registry's digest. To limit the size, a follower whose list lacks the previous
   * digest is taken to be gone, and its list is dropped.
   */
  public TagState withAnswer(Digest digest) {
    Map<String, Waiting> live = new TreeMap<>(waiting);
    if (lastAnswer != null
        && !lastAnswer.equals(digest)
        && waiting.size() > FOLLOWERS_ALWAYS_KEPT) {
      live.values().removeIf(list -> !list.has(lastAnswer));
    }
    return new TagState(digest, confirmed, live, history);
  }

  public TagState withConfirmed(Digest digest) {
    return new TagState(lastAnswer, digest, waiting, history);
  }

  public TagState withWaiting(String follower, @Nullable Waiting list) {
    Map<String, Waiting> changed = new TreeMap<>(waiting);
    changed.compute(follower, (same, before) -> list);
    return new TagState(lastAnswer, confirmed, changed, history);
  }

  public TagState with(TagHistory changed) {
    return new TagState(lastAnswer, confirmed, waiting, changed);
  }

  /** Whether a run may be about to deploy this digest. */
  boolean isPending(Digest digest) {
    return digest.equals(lastAnswer)
        || waiting.values().stream().anyMatch(list -> list.has(digest));
  }
}
