package io.github.dockerdigest.plan;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The digests that the registry has returned for one tag, and the rules for accepting the next
 * answer. An outdated mirror or registry replica looks like a deliberate move of the tag back to an
 * older image (a revert), so such an answer needs confirmation.
 *
 * @param versions in the order in which they were first accepted
 * @param current the version that the agent accepts as the tag's current one
 * @param revert the last move to an older version, accepted or repeated
 * @param pending a move to an older version that is waiting to be accepted
 */
public record TagHistory(
    List<TagVersion> versions,
    @Nullable TagVersion current,
    @Nullable Revert revert,
    @Nullable Revert pending) {
  public static final TagHistory EMPTY = new TagHistory(List.of(), null, null, null);

  /** How long an unconfirmed or repeated revert must last before it is accepted. */
  private static final Duration STABLE_PERIOD = Duration.ofHours(1);

  /** The same move back twice within this time means that the tag is flapping. */
  private static final Duration FLAPPING_PERIOD = Duration.ofDays(7);

  private static final int LIMIT = 32;

  /** Whether an answer is newer or older than the current version. */
  public enum Direction {
    FORWARD,
    /** A new digest whose creation time is unknown, or equal. */
    UNCLEAR,
    BACK
  }

  /**
   * A move back.
   *
   * @param since when the registry began to answer {@code to}
   */
  public record Revert(TagVersion from, TagVersion to, Instant since) {
    /** Two pipelines that overwrite each other's tag may add a new attestation each time. */
    boolean matches(TagVersion otherFrom, TagVersion otherTo) {
      return from.sameContent(to)
          ? from.digest().equals(otherFrom.digest()) && to.digest().equals(otherTo.digest())
          : from.sameContent(otherFrom) && to.sameContent(otherTo);
    }
  }

  /**
   * The history after an answer.
   *
   * @param hold why the answer was not accepted, in words; null if it was
   */
  public record Outcome(TagHistory history, @Nullable String hold) {
    public Digest digest() {
      return requireNonNull(history.current).digest();
    }

    /** The older digest that is held until the registry has returned it for long enough. */
    public @Nullable Digest awaited() {
      return hold == null || history.pending == null ? null : history.pending.to().digest();
    }
  }

  public Optional<TagVersion> find(Digest digest) {
    return versions.stream().filter(version -> version.digest().equals(digest)).findFirst();
  }

  /**
   * Adds versions that were deployed by other means, as the tag may have had them between checks.
   */
  public TagHistory including(List<TagVersion> deployed, TagVersion answer) {
    TagHistory history = this;
    for (TagVersion version :
        deployed.stream().sorted(Comparator.comparing(TagVersion::created)).toList()) {
      if (find(version.digest()).isEmpty() && !version.createdBefore(answer)) {
        history = history.withCurrent(version, revert);
      }
    }
    return history;
  }

  /**
   * The newest deployed version that is newer than both the current version and {@code answer}.
   * Either the revert away from it is not deployed yet, or the tag has moved forward again between
   * two checks and the answer is outdated.
   */
  public Optional<TagVersion> revertedAmong(List<TagVersion> deployed, TagVersion answer) {
    return deployed.stream()
        .filter(version -> find(version.digest()).isPresent() && !version.sameContent(answer))
        .filter(version -> current != null && isOlder(current, version) && isOlder(answer, version))
        .max(Comparator.comparing(TagVersion::created));
  }

  /** Makes {@code version} the current one again. */
  public TagHistory returnedTo(TagVersion version) {
    return withCurrent(version, revert);
  }

  public Direction directionOf(TagVersion answer) {
    if (current == null || current.digest().equals(answer.digest())) {
      return Direction.FORWARD;
    }
    boolean seen =
        find(answer.digest()).isPresent()
            || (!answer.sameContent(current) && versions.stream().anyMatch(answer::sameContent));
    if (seen || answer.createdBefore(current)) {
      return Direction.BACK;
    }
    return current.createdBefore(answer) ? Direction.FORWARD : Direction.UNCLEAR;
  }

  /** Decides on the distinct answers that the registry itself, not a mirror, gave in one run. */
  public Outcome after(List<TagVersion> answers, Instant now) {
    if (answers.size() > 1) {
      List<String> digests = answers.stream().map(each -> each.digest().abbreviated()).toList();
      return new Outcome(
          answers.stream()
              .filter(answer -> !answer.equals(current) && directionOf(answer) == Direction.FORWARD)
              .findFirst()
              .map(this::accepting)
              .orElse(withPending(null)),
          "the registry answers %s in turn; check its replicas"
              .formatted(String.join(" and ", digests)));
    }
    TagVersion answer = answers.get(0);
    if (current == null || !isOlder(answer, current)) {
      return new Outcome(accepting(answer), null);
    }
    boolean repeated =
        revert != null
            && revert.matches(current, answer)
            && revert.since().plus(FLAPPING_PERIOD).isAfter(now);
    Revert latest = new Revert(current, answer, now);
    return repeated
        ? new TagHistory(versions, current, latest, pending)
            .waitFor(current, answer, "the tag keeps changing between two contents", now)
        : new Outcome(withCurrent(answer, latest), null);
  }

  /** Decides on a mirror's answer while the registry itself cannot be asked. */
  public Outcome afterUnconfirmed(TagVersion answer, Instant now) {
    return directionOf(answer) == Direction.BACK
        ? afterUnconfirmed(requireNonNull(current), answer, now)
        : new Outcome(accepting(answer), null);
  }

  /** The same, for an answer that is older than {@code from}. */
  public Outcome afterUnconfirmed(TagVersion from, TagVersion answer, Instant now) {
    return waitFor(from, answer, "a mirror has gone back, and the registry cannot be asked", now);
  }

  private Outcome waitFor(TagVersion from, TagVersion answer, String cause, Instant now) {
    Instant since =
        pending != null && pending.matches(from, answer) && !pending.since().isAfter(now)
            ? pending.since()
            : now;
    Instant acceptedAt = since.plus(STABLE_PERIOD);
    Revert waiting = new Revert(from, answer, since);
    if (!acceptedAt.isAfter(now)) {
      // The wait stays stored, so that a caller that deploys later does not wait again.
      TagHistory accepted =
          answer.equals(current) ? this : withCurrent(answer, new Revert(from, answer, now));
      return new Outcome(accepted.withPending(waiting), null);
    }
    return new Outcome(
        withPending(waiting),
        "%s; %s is accepted if it stays until %s"
            .formatted(cause, answer.digest().abbreviated(), acceptedAt.truncatedTo(SECONDS)));
  }

  private TagHistory accepting(TagVersion answer) {
    boolean stillPending = answer.equals(current) && pending != null && pending.to().equals(answer);
    return stillPending ? this : withCurrent(answer, revert);
  }

  private TagHistory withPending(@Nullable Revert move) {
    return new TagHistory(versions, current, revert, move);
  }

  private TagHistory withCurrent(TagVersion version, @Nullable Revert lastRevert) {
    List<TagVersion> all = new ArrayList<>(versions);
    if (find(version.digest()).isEmpty()) {
      all.add(version);
    }
    return new TagHistory(
        all.stream().skip(Math.max(0, all.size() - LIMIT)).toList(), version, lastRevert, null);
  }

  /** By creation time, or else by which was accepted first. */
  private boolean isOlder(TagVersion one, TagVersion other) {
    if (one.createdBefore(other) || other.createdBefore(one)) {
      return one.createdBefore(other);
    }
    BiPredicate<TagVersion, TagVersion> same =
        one.sameContent(other) ? (a, b) -> a.digest().equals(b.digest()) : TagVersion::sameContent;
    return position(one, same) < position(other, same);
  }

  private int position(TagVersion version, BiPredicate<TagVersion, TagVersion> same) {
    return IntStream.range(0, versions.size())
        .filter(index -> same.test(versions.get(index), version))
        .findFirst()
        .orElse(versions.size());
  }
}
