package io.github.dockerdigest.resolve;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.TagHistory;
import io.github.dockerdigest.plan.TagHistory.Direction;
import io.github.dockerdigest.plan.TagHistory.Outcome;
import io.github.dockerdigest.plan.TagState;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.state.State;
import java.time.Clock;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks the digest that a registry returned for a tag against the tag's stored {@link TagHistory}.
 * An older digest is either a real revert or comes from a stale mirror or replica, so it is
 * confirmed with more requests before it is accepted.
 */
final class TagTracker {
  private static final Logger LOG = LoggerFactory.getLogger(TagTracker.class);

  private final State state;
  private final Clock clock;
  private final Reference tag;
  private final Function<Digest, TagVersion> reader;

  /** {@code reader} is called only for a digest that is not in the history. */
  TagTracker(State state, Clock clock, Reference tag, Function<Digest, TagVersion> reader) {
    this.state = state;
    this.clock = clock;
    this.tag = tag;
    this.reader = reader;
  }

  /**
   * An unchanged tag costs no request.
   *
   * @param deployed the digests that the caller has now
   * @param queued whether the caller accepted this answer earlier, and has not deployed it yet. A
   *     revert that waits for a maintenance window, or is quarantined, is then not confirmed in
   *     every run.
   */
  TagTarget follow(TagAnswer answer, List<Digest> deployed, boolean queued) {
    TagState observed = state.images().get(tag).tag();
    TagHistory stored = requireNonNullElse(observed.history(), TagHistory.EMPTY);
    List<Digest> others =
        Stream.concat(
                Stream.ofNullable(stored.current() == null ? observed.lastAnswer() : null),
                deployed.stream())
            .filter(digest -> !digest.equals(answer.digest()))
            .distinct()
            .toList();
    if (stored.current() == null && others.isEmpty()) {
      return new TagTarget(answer.digest(), null);
    }
    TagVersion latest = read(answer.digest(), stored);
    List<TagVersion> versions =
        others.stream().map(digest -> readIfPossible(digest, stored)).toList();
    TagHistory before = stored.including(versions, latest);
    TagVersion reverted = queued ? null : before.revertedAmong(versions, latest).orElse(null);
    Outcome outcome = decide(before, reverted, answer, latest);
    boolean undecided =
        outcome.hold() != null
            && outcome.history().equals(reverted == null ? before : before.returnedTo(reverted));
    if (!undecided && !outcome.history().equals(stored)) {
      state.ifPossible(
          () ->
              state
                  .images()
                  .update(tag, record -> record.with(record.tag().with(outcome.history()))));
    }
    return new TagTarget(outcome.digest(), outcome.hold(), outcome.awaited());
  }

  /**
   * {@code reverted}, if set, is a version that the tag was reverted from, but that is still
   * deployed.
   */
  private Outcome decide(
      TagHistory history, @Nullable TagVersion reverted, TagAnswer answer, TagVersion latest) {
    TagHistory asDeployed = reverted == null ? history : history.returnedTo(reverted);
    Direction direction = reverted == null ? history.directionOf(latest) : Direction.BACK;
    Set<Digest> digests = new LinkedHashSet<>();
    if (direction == Direction.FORWARD || (direction == Direction.UNCLEAR && !answer.suspect())) {
      digests.add(answer.digest());
    } else {
      try {
        digests.addAll(answer.confirm(requireNonNull(asDeployed.current()).digest()));
      } catch (AgentException failure) {
        // Some hosts can reach only their mirror. A 429 shows that this host can reach the
        // registry.
        if (!answer.fromMirror() || failure.kind() == ErrorKind.RATE_LIMITED) {
          throw failure;
        }
        LOG.debug("cannot confirm the mirror's answer: {}", failure.getMessage());
        return reverted == null
            ? history.afterUnconfirmed(latest, clock.instant())
            : history.afterUnconfirmed(reverted, latest, clock.instant());
      }
    }
    // If the registry agrees, this is still the revert that was accepted, and does not count as a
    // second revert.
    TagHistory basis = digests.equals(Set.of(answer.digest())) ? history : asDeployed;
    return basis.after(
        digests.stream()
            .map(digest -> digest.equals(latest.digest()) ? latest : read(digest, history))
            .toList(),
        clock.instant());
  }

  private TagVersion read(Digest digest, TagHistory history) {
    return history.find(digest).orElseGet(() -> reader.apply(digest));
  }

  /** Registries delete untagged images, and a stale replica does not have newer ones. */
  private TagVersion readIfPossible(Digest digest, TagHistory history) {
    try {
      return read(digest, history);
    } catch (AgentException failure) {
      LOG.debug("cannot read the creation time of {}: {}", digest, failure.getMessage());
      return TagVersion.opaque(digest);
    }
  }
}
