package io.github.dockerdigest.pin;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.pin.scan.Occurrence;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.NewerTag;
import io.github.dockerdigest.resolve.NewerTags;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.RemoteImages;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.spec.VersionRange;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses a higher version tag for each image reference that {@code track} applies to. */
final class TagMoves {
  private static final Logger LOG = LoggerFactory.getLogger(TagMoves.class);

  /**
   * All places in the files with an equal request get the same tag.
   *
   * @param movable whether the tag can be edited in that place
   * @param withDigest whether the new tag's digest is written too
   */
  private record Request(
      Reference image, VersionRange range, boolean movable, boolean withDigest) {}

  private final Resolver resolver;
  private final PinPolicy policy;
  private final @Nullable Platform platform;
  private final boolean contentOnly;
  private final Map<Request, PinResolver.Outcome> outcomes = new ConcurrentHashMap<>();
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();

  TagMoves(Resolver resolver, PinPolicy policy, @Nullable Platform platform, boolean contentOnly) {
    this.resolver = resolver;
    this.policy = policy;
    this.platform = platform;
    this.contentOnly = contentOnly;
  }

  /**
   * {@code withCertainRegistry} are the references whose registry no other key or file can change.
   */
  void chooseAll(List<Occurrence> occurrences, Set<Reference> withCertainRegistry) {
    VersionRange.of(policy.general())
        .flatMap(VersionRange::patternError)
        .ifPresent(error -> LOG.warn("not tracking versions: {}", error.getMessage()));
    Threads.forEach(
        occurrences.stream().flatMap(each -> request(each).stream()).distinct().toList(),
        PinResolver.TAGS_AT_ONCE,
        request -> {
          try {
            choose(request, withCertainRegistry.contains(request.image()))
                .ifPresent(outcome -> outcomes.put(request, outcome));
          } catch (AgentException failure) {
            outcomes.put(request, PinResolver.Outcome.failed(failure));
          }
        });
    warnings.stream().sorted().forEach(warning -> LOG.warn("{}", warning));
  }

  /** The new tag, or an error. Empty if the tag does not change. */
  Optional<PinResolver.Outcome> outcome(Occurrence occurrence) {
    return request(occurrence).map(outcomes::get);
  }

  private Optional<Request> request(Occurrence occurrence) {
    Reference image = occurrence.image();
    if (image == null || occurrence.skipReason() != null) {
      return Optional.empty();
    }
    boolean withDigest = policy.pinned(occurrence).isPresent();
    return policy
        .range(occurrence)
        .map(range -> new Request(image, range, occurrence.tag() != null, withDigest));
  }

  private Optional<PinResolver.Outcome> choose(Request request, boolean registryCertain) {
    Reference image = request.image();
    request.range().requireVersion(image);
    ImageResolver lookup = resolver.open(image);
    Digest old = image.digest();
    // If Docker Hub lacks the old digest, a third party may own this name there, so its higher tags
    // must not be used.
    if (!request.movable() || (old != null && !registryCertain && !lookup.images().has(old))) {
      return Optional.empty();
    }
    NewerTags newer =
        lookup.newerTags(
            request.range(), platform == null ? PinResolver.VERIFIED : Platforms.only(platform));
    if (newer.warning() != null) {
      warnings.add(image.tagOnly().orElseThrow().familiar() + ": " + newer.warning());
    }
    return newer.best().flatMap(best -> move(request, lookup.images(), best));
  }

  private Optional<PinResolver.Outcome> move(Request request, RemoteImages images, NewerTag best) {
    Digest top = best.version().digest();
    Digest digest = platform == null ? top : images.select(top, platform).manifestDigest();
    Digest old = request.image().digest();
    if (contentOnly
        && old != null
        && images.has(old)
        && new ImageComparison(images, old, digest).sameContent()) {
      return Optional.empty();
    }
    String tag = requireNonNull(best.image().tag());
    PinUpdate update =
        new PinUpdate(request.image(), tag, request.withDigest() ? digest : null, "new tag " + tag);
    return Optional.of(PinResolver.Outcome.outdated(update));
  }
}
