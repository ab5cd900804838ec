package io.github.dockerdigest.fleet;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.NewerTags;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.spec.VersionRange;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the newest tag in a {@link VersionRange} for all catalogs that a Puppet Server compiles, at
 * most once per {@code tag-resolution-interval}. Each search starts at the last answer, so the
 * answer is never a lower version than before.
 */
public final class NewestCache {
  private static final int MAX_QUERIES = 2000;
  private static final Duration WAIT_IF_CACHED = Duration.ofSeconds(5);

  /** Without a tag, the warning says why none is known. */
  public record Answer(@Nullable String tag, @Nullable String warning) {}

  private record Query(Reference image, VersionRange range) {}

  private record Choice(Reference image, @Nullable String warning) {}

  private final Supplier<Sources> sources;
  private final boolean resident;
  private final SignatureRecheck signatures = new SignatureRecheck();

  /** In the order of their last use. */
  private final Map<Query, CachedLookup<Choice>> lookups = new LinkedHashMap<>(16, 0.75f, true);

  NewestCache(Supplier<Sources> sources, boolean resident) {
    this.sources = sources;
    this.resident = resident;
  }

  /**
   * {@code onNode} are the images that the node has. They count too, because another Puppet Server
   * may already have given the node a higher tag.
   */
  public Answer newest(Reference image, VersionRange range, List<Reference> onNode) {
    range.requireVersion(image);
    if (image.digest() != null) {
      throw new AgentException(
          ErrorCode.IMAGE_PINNED,
          "cannot track the versions of %s: it is pinned; leave out the digest"
              .formatted(image.familiar()));
    }
    CachedLookup.Answer<Choice> answer = start(new Query(image, range)).await();
    Choice choice = answer.value();
    if (choice == null) {
      return unknown(image, requireNonNull(answer.failure()));
    }
    List<String> given =
        onNode.stream()
            .filter(other -> other.repository().equals(image.repository()))
            .flatMap(other -> Optional.ofNullable(other.tag()).stream())
            .toList();
    Reference newest =
        range.newerThan(requireNonNull(choice.image().tag()), given).stream()
            .findFirst()
            .map(tag -> new Reference(image.repository(), tag, null))
            .orElse(choice.image());
    // If that tag is unsigned, give no answer: the next lower tag could downgrade the node.
    Optional<AgentException> refusal = signatures.refusal(sources.get(), newest);
    if (refusal.isPresent()) {
      return unknown(image, refusal.get());
    }
    return new Answer(
        newest.tag(),
        answer.failure() == null
            ? choice.warning()
            : "using the last known tag for %s: %s"
                .formatted(image.familiar(), answer.failure().getMessage()));
  }

  public synchronized List<Reference> known() {
    return lookups.keySet().stream().map(Query::image).toList();
  }

  public synchronized void expire(Collection<Reference> images) {
    lookups.forEach(
        (query, lookup) -> {
          if (images.contains(query.image())) {
            lookup.expire();
          }
        });
  }

  private static Answer unknown(Reference image, AgentException why) {
    return new Answer(
        null, "no newest tag of %s is known: %s".formatted(image.familiar(), why.getMessage()));
  }

  private synchronized CachedLookup<Choice> start(Query query) {
    Sources current = sources.get();
    CachedLookup<Choice> lookup = lookups.computeIfAbsent(query, absent -> stored(current, absent));
    if (lookups.size() > MAX_QUERIES) {
      lookups.remove(lookups.keySet().iterator().next());
    }
    Duration wait =
        resident && lookup.known().isPresent() ? WAIT_IF_CACHED : current.timeout().multipliedBy(2);
    if (lookup.claim(Duration.ZERO, Deadline.after(wait))) {
      Threads.daemon(
              () ->
                  lookup.fetch(
                      current.interval(),
                      () -> choose(current, query, lookup.known().map(Choice::image))))
          .start();
    }
    return lookup;
  }

  private static CachedLookup<Choice> stored(Sources current, Query query) {
    return new CachedLookup<>(
        query.image().repository().host(),
        current
            .state()
            .newestAnswers()
            .find(query.image(), query.range())
            .map(image -> new Choice(image, null))
            .orElse(null));
  }

  /** Saves a tag before any catalog gets it, so that a restart never returns a lower one. */
  private static Choice choose(Sources current, Query query, Optional<Reference> last) {
    Resolver resolver = current.resolver().get();
    Reference from = last.flatMap(Reference::tagOnly).orElse(query.image());
    ImageResolver lookup = resolver.open(from);
    NewerTags newer = lookup.newerTags(query.range(), Platforms.ALL);
    // Without a newer tag, look up the current one, so that a mistyped or deleted tag is an error.
    Reference best =
        newer
            .best()
            .map(tag -> tag.image().pinnedTo(tag.version().digest()))
            .orElseGet(
                () -> from.pinnedTo(lookup.requireSigned(lookup.head().digest(), Platforms.ALL)));
    // Keep the digest, so that its signature can be checked again if the trusted keys change.
    Reference newest = lookup.requiresSignature() ? best : best.tagOnly().orElseThrow();
    if (!last.equals(Optional.of(newest))) {
      current
          .state()
          .ifPossible(
              () -> current.state().newestAnswers().put(query.image(), query.range(), newest));
    }
    return new Choice(
        newest, newer.warning() == null ? null : query.image().familiar() + ": " + newer.warning());
  }
}
