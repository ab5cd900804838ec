package io.github.dockerdigest.resolve;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.TagHistory;
import io.github.dockerdigest.plan.TagHistory.Direction;
import io.github.dockerdigest.plan.TagHistory.Outcome;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.state.Observed;
import io.github.dockerdigest.state.State;
import java.time.Clock;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a registry's answer against the tag's stored {@link TagHistory}. */
public final class TagTracker {
  private static final Logger LOG = LoggerFactory.getLogger(TagTracker.class);

  /** If half of the replicas are stale, all of these hit one once in 65,536 times. */
  private static final int CONFIRMATIONS = 16;

  private static final int AT_ONCE = 5;

  /**
   * One answer for a tag.
   *
   * @param suspect whether to confirm it even if nothing shows that it is earlier
   * @param origin asks the registry itself, on a new connection each time
   */
  public record Answer(
      Digest digest, boolean fromMirror, boolean suspect, Supplier<Digest> origin) {
    public Answer suspected() {
      return new Answer(digest, fromMirror, true, origin);
    }

    /** Whether the origin gives this answer every time. */
    public boolean isUnanimous(Digest current) {
      return confirm(this, current).equals(Set.of(digest));
    }
  }

  /**
   * What to take the tag for.
   *
   * @param hold set if the tag is flapping: why, for people
   * @param awaited the answer, if the hold waits for it to stand. {@code digest} may then have been
   *     withdrawn, and is only for a caller that has nothing yet.
   */
  public record Target(Digest digest, @Nullable String hold, @Nullable Digest awaited) {
    public Target(Digest digest, @Nullable String hold) {
      this(digest, hold, null);
    }

    /** The target for a caller that has {@code deployed}: it stays there while an answer waits. */
    public Target keeping(@Nullable Digest deployed) {
      return awaited == null || deployed == null
          ? this
          : new Target(deployed, deployed.equals(awaited) ? null : hold, awaited);
    }

    /** For a caller whose result has no status. */
    public Digest digestWithWarning(Reference tag) {
      if (hold != null) {
        LOG.warn("holding {} at {}: {}", tag.familiar(), digest.abbreviated(), hold);
      }
      return digest;
    }
  }

  private final State state;
  private final Clock clock;
  private final Reference tag;
  private final Function<Digest, TagVersion> reader;

  /** {@code reader} is called only for a digest that the history lacks. */
  public TagTracker(State state, Clock clock, Reference tag, Function<Digest, TagVersion> reader) {
    this.state = state;
    this.clock = clock;
    this.tag = tag;
    this.reader = reader;
  }

  /** A name under which {@code follower} has a history of {@code tag} to itself. */
  public static Reference keyOf(Reference tag, String follower) {
    return new Reference(tag.repository(), tag.tag(), Digest.of(follower));
  }

  /** {@code deployed} are the digests that the caller has now. A quiet tag costs no request. */
  public Target follow(Answer answer, List<Digest> deployed) {
    return follow(answer, deployed, false);
  }

  /**
   * The same, for a caller that may hold an answer back.
   *
   * @param queued whether the caller accepted this answer earlier, and has not deployed it yet. A
   *     revert that waits for a window, or is quarantined, is then not confirmed in every run.
   */
  public Target follow(Answer answer, List<Digest> deployed, boolean queued) {
    Observed observed = state.images().get(tag).observed();
    TagHistory stored = requireNonNullElse(observed.history(), TagHistory.EMPTY);
    List<Digest> others =
        Stream.concat(
                Stream.ofNullable(stored.current() == null ? observed.answer() : null),
                deployed.stream())
            .filter(digest -> !digest.equals(answer.digest()))
            .distinct()
            .toList();
    if (stored.current() == null && others.isEmpty()) {
      return new Target(answer.digest(), null);
    }
    TagVersion offered = read(answer.digest(), stored);
    List<TagVersion> versions =
        others.stream().map(digest -> readIfPossible(digest, stored)).toList();
    TagHistory before = stored.including(versions, offered);
    TagVersion reverted = queued ? null : before.revertedAmong(versions, offered).orElse(null);
    Outcome outcome = decide(before, reverted, answer, offered);
    boolean undecided =
        outcome.hold() != null
            && outcome.history().equals(reverted == null ? before : before.returnedTo(reverted));
    if (!undecided && !outcome.history().equals(stored)) {
      state.ifPossible(
          () ->
              state
                  .images()
                  .update(tag, record -> record.observing(seen -> seen.with(outcome.history()))));
    }
    return new Target(outcome.digest(), outcome.hold(), outcome.awaited());
  }

  /** {@code reverted} is deployed although the history has gone back from it. */
  private Outcome decide(
      TagHistory history, @Nullable TagVersion reverted, Answer answer, TagVersion offered) {
    TagHistory asDeployed = reverted == null ? history : history.returnedTo(reverted);
    Direction direction = reverted == null ? history.directionOf(offered) : Direction.BACK;
    Set<Digest> digests = new LinkedHashSet<>();
    if (direction == Direction.FORWARD || (direction == Direction.UNCLEAR && !answer.suspect())) {
      digests.add(answer.digest());
    } else {
      try {
        digests.addAll(confirm(answer, requireNonNull(asDeployed.current()).digest()));
      } catch (AgentException failure) {
        // Some hosts can reach only their mirror. A rate limit shows that this is not one of them.
        if (!answer.fromMirror() || failure.kind() == ErrorKind.RATE_LIMITED) {
          throw failure;
        }
        LOG.debug("cannot confirm the mirror's answer: {}", failure.getMessage());
        return reverted == null
            ? history.afterUnconfirmed(offered, clock.instant())
            : history.afterUnconfirmed(reverted, offered, clock.instant());
      }
    }
    // If the origin agrees, this is still the revert that was accepted, and no repeat of it.
    TagHistory basis = digests.equals(Set.of(answer.digest())) ? history : asDeployed;
    return basis.after(
        digests.stream()
            .map(digest -> digest.equals(offered.digest()) ? offered : read(digest, history))
            .toList(),
        clock.instant());
  }

  /** The origin's distinct answers. One that says that nothing has moved ends the search. */
  private static Set<Digest> confirm(Answer answer, Digest current) {
    Set<Digest> digests = new LinkedHashSet<>();
    if (!answer.fromMirror()) {
      digests.add(answer.digest());
    }
    digests.add(answer.origin().get());
    if (!digests.contains(current)) {
      digests.addAll(
          Threads.map(
              Collections.nCopies(CONFIRMATIONS - 1, answer.origin()), AT_ONCE, Supplier::get));
    }
    return digests;
  }

  private TagVersion read(Digest digest, TagHistory history) {
    return history.find(digest).orElseGet(() -> reader.apply(digest));
  }

  /** Registries delete what a tag has left, and a stale replica lacks what came later. */
  private TagVersion readIfPossible(Digest digest, TagHistory history) {
    try {
      return read(digest, history);
    } catch (AgentException failure) {
      LOG.debug("cannot tell the age of {}: {}", digest, failure.getMessage());
      return TagVersion.opaque(digest);
    }
  }
}
