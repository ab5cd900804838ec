package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.pin.scan.Occurrence;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.RemoteImages;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.resolve.TagTarget;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the new tag and digest for each distinct image reference in the files. A pin is a reference
 * with a digest, and an {@link Occurrence} is a place where a reference is written.
 */
final class PinResolver {
  static final int TAGS_AT_ONCE = 32;

  /**
   * Limits how many manifests are fetched to verify an image, because Docker Hub counts each
   * manifest GET as a pull. Four GETs fetch the old and the new index, and one platform of each.
   */
  static final Platforms VERIFIED = new Platforms.All(4);

  /** The result for one reference. {@code update} is set only if the reference is to be edited. */
  record Outcome(
      PinResult.State status,
      @Nullable PinUpdate update,
      @Nullable String detail,
      @Nullable AgentException error) {
    static Outcome unchanged(PinResult.State status, @Nullable String detail) {
      return new Outcome(status, null, detail, null);
    }

    static Outcome outdated(PinUpdate update) {
      return new Outcome(PinResult.State.OUTDATED, update, update.detail(), null);
    }

    static Outcome failed(AgentException error) {
      return new Outcome(PinResult.State.UNKNOWN, null, null, error);
    }
  }

  private final Resolver resolver;
  private final PinPolicy policy;
  private final TagMoves moves;
  private final @Nullable Platform platform;
  private final boolean contentOnly;
  private final Set<Reference> withCertainRegistry = new HashSet<>();
  private final Map<Reference, Outcome> outcomes = new ConcurrentHashMap<>();

  PinResolver(
      Resolver resolver, PinPolicy policy, @Nullable Platform platform, boolean contentOnly) {
    this.policy = policy;
    this.moves = new TagMoves(resolver, policy, platform, contentOnly);
    this.resolver = resolver;
    this.platform = platform;
    this.contentOnly = contentOnly;
  }

  void resolveAll(List<Occurrence> occurrences) {
    occurrences.stream()
        .filter(occurrence -> !occurrence.registryUncertain())
        .forEach(occurrence -> occurrence.editable().ifPresent(withCertainRegistry::add));
    moves.chooseAll(occurrences, withCertainRegistry);
    Map<Reference, List<Reference>> byTag =
        occurrences.stream()
            .filter(occurrence -> moves.outcome(occurrence).isEmpty())
            .flatMap(occurrence -> policy.pinned(occurrence).stream())
            .distinct()
            .collect(Collectors.groupingBy(image -> image.tagOnly().orElseThrow()));
    Threads.forEach(
        byTag.entrySet(), TAGS_AT_ONCE, tag -> resolveTag(tag.getKey(), tag.getValue()));
  }

  Outcome outcome(Occurrence occurrence) {
    if (occurrence.error() != null) {
      return Outcome.failed(occurrence.error());
    }
    return moves.outcome(occurrence).orElseGet(() -> withSameTag(occurrence));
  }

  Optional<PinUpdate> update(Occurrence occurrence) {
    return Optional.ofNullable(outcome(occurrence).update());
  }

  private Outcome withSameTag(Occurrence occurrence) {
    if (occurrence.skipReason() != null || (policy.add() && occurrence.tagOnly())) {
      return Outcome.unchanged(PinResult.State.SKIPPED, occurrence.whyNoDigest());
    }
    Outcome outcome =
        policy
            .pinned(occurrence)
            .map(outcomes::get)
            .orElse(Outcome.unchanged(PinResult.State.CURRENT, null));
    return outcome.status() == PinResult.State.CURRENT
            && occurrence.tag() == null
            && policy.range(occurrence).isPresent()
        ? Outcome.unchanged(
            PinResult.State.SKIPPED,
            "its tag is shared, repeated, exempt or in several parts; to track it, write it once")
        : outcome;
  }

  private void resolveTag(Reference tag, List<Reference> references) {
    ImageResolver lookup = resolver.open(tag);
    RemoteImages images = lookup.images();
    List<Reference> pending = new ArrayList<>(references);
    try {
      Digest latest = wanted(images, lookup.latest());
      for (Reference reference : references) {
        if (isFromAnotherRegistry(images, reference, latest)) {
          String why =
              "its digest is not in %s, so its registry may be named elsewhere; write the whole"
                  + " name";
          outcomes.put(
              reference,
              Outcome.unchanged(PinResult.State.SKIPPED, why.formatted(reference.repository())));
          pending.remove(reference);
        }
      }
      // If --content-only keeps a pin, the tag's new digest need not be confirmed with more
      // requests.
      pending.removeIf(
          reference ->
              contentOnly
                  && !latest.equals(reference.digest())
                  && keepIfSameContent(lookup, reference, latest));
      TagTarget target = target(lookup, pending);
      Digest wanted = wanted(images, target.digest());
      for (Reference reference : List.copyOf(pending)) {
        boolean awaitsStableTag = target.awaited() != null && reference.digest() != null;
        if (awaitsStableTag || wanted.equals(reference.digest())) {
          pending.remove(reference);
          if (target.hold() != null && !(awaitsStableTag && latest.equals(reference.digest()))) {
            outcomes.put(reference, Outcome.unchanged(PinResult.State.HELD, target.hold()));
          }
        }
      }
      if (contentOnly && !wanted.equals(latest)) {
        pending.removeIf(reference -> keepIfSameContent(lookup, reference, wanted));
      }
      if (!pending.isEmpty()) {
        List<PinUpdate> updates =
            pending.stream()
                .map(
                    reference ->
                        new PinUpdate(
                            reference, null, wanted, describeChange(images, reference, wanted)))
                .toList();
        lookup.verify(wanted, VERIFIED);
        lookup.requireSigned(
            target.digest(), platform == null ? VERIFIED : Platforms.only(platform));
        updates.forEach(update -> outcomes.put(update.from(), Outcome.outdated(update)));
      }
    } catch (AgentException failure) {
      pending.forEach(reference -> outcomes.put(reference, Outcome.failed(failure)));
    }
  }

  /**
   * Whether a name without a registry has an old digest that Docker Hub lacks. The image then comes
   * from elsewhere, and a third party may own the same name on Docker Hub.
   */
  private boolean isFromAnotherRegistry(RemoteImages images, Reference reference, Digest latest) {
    Digest old = reference.digest();
    return old != null
        && !old.equals(latest)
        && !withCertainRegistry.contains(reference)
        && !images.has(old);
  }

  /**
   * The digest to pin. It is not the latest if the tag is flapping (alternating between digests).
   */
  private TagTarget target(ImageResolver lookup, List<Reference> references) {
    RemoteImages images = lookup.images();
    Digest latest = lookup.latest();
    Digest wanted = wanted(images, latest);
    List<Digest> others =
        references.stream()
            .flatMap(reference -> Optional.ofNullable(reference.digest()).stream())
            .filter(digest -> !digest.equals(wanted))
            .toList();
    return lookup.trackPins(platform, others, digest -> version(images, digest, others, latest));
  }

  /** The version of {@code digest}, from manifests that {@link ImageComparison} reads anyway. */
  private TagVersion version(
      RemoteImages images, Digest digest, List<Digest> pinned, Digest latest) {
    if (platform != null) {
      return TagVersion.of(images.select(digest, platform));
    }
    if (pinned.contains(digest)) {
      return new ImageComparison(images, digest, latest).version(digest);
    }
    try {
      return pinned.isEmpty()
          ? images.version(digest)
          : new ImageComparison(images, pinned.get(0), digest).version(digest);
    } catch (AgentException oldDigestIsGone) {
      return images.version(digest);
    }
  }

  private Digest wanted(RemoteImages images, Digest top) {
    return platform == null ? top : images.select(top, platform).manifestDigest();
  }

  /**
   * Whether {@code --content-only} keeps this pin. A pin with unchanged content is replaced only if
   * the registry reports its digest as deleted; an outage is an error.
   */
  private boolean keepIfSameContent(ImageResolver lookup, Reference pin, Digest wanted) {
    Digest old = pin.digest();
    if (old == null) {
      return false;
    }
    try {
      ImageComparison comparison = new ImageComparison(lookup.images(), old, wanted);
      if (!comparison.sameContent()) {
        return false;
      }
      String detail = comparison.detail();
      lookup.verify(old, VERIFIED);
      outcomes.put(pin, Outcome.unchanged(PinResult.State.CURRENT, detail));
      return true;
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.NOT_PULLABLE) {
        return false;
      }
      throw failure;
    }
  }

  private String describeChange(RemoteImages images, Reference reference, Digest wanted) {
    Digest old = reference.digest();
    if (old == null) {
      return "first pin";
    }
    try {
      ImageComparison comparison = new ImageComparison(images, old, wanted);
      boolean gone = contentOnly && comparison.sameContent();
      return comparison.detail() + (gone ? ", but the old digest can no longer be pulled" : "");
    } catch (AgentException unexplained) {
      return "new digest; it cannot be compared with the old one";
    }
  }
}
