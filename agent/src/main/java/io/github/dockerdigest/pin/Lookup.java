package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.RemoteImages;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.resolve.TagTarget;
import io.github.dockerdigest.sites.Site;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Asks the registries what each distinct reference should be pinned to. */
final class Lookup {
  private static final int TAGS_AT_ONCE = 32;

  /** Docker Hub counts each as a pull. Four cover the index and one platform, old and new. */
  private static final Platforms VERIFIED = new Platforms.All(4);

  private final Resolver resolver;
  private final @Nullable Platform platform;
  private final boolean contentOnly;
  private final Map<Reference, Move> moves = new ConcurrentHashMap<>();
  private final Map<Reference, String> kept = new ConcurrentHashMap<>();
  private final Set<Reference> writtenInFull = new HashSet<>();
  private final Set<Reference> elsewhere = ConcurrentHashMap.newKeySet();
  private final Map<Reference, String> held = new ConcurrentHashMap<>();
  private final Map<Reference, AgentException> failures = new ConcurrentHashMap<>();

  Lookup(Resolver resolver, @Nullable Platform platform, boolean contentOnly) {
    this.resolver = resolver;
    this.platform = platform;
    this.contentOnly = contentOnly;
  }

  void ask(List<Site> sites) {
    sites.stream()
        .filter(site -> !site.partial())
        .forEach(site -> site.followed().ifPresent(writtenInFull::add));
    Map<Reference, List<Reference>> byTag =
        sites.stream()
            .flatMap(site -> site.followed().stream())
            .distinct()
            .collect(Collectors.groupingBy(image -> image.tagOnly().orElseThrow()));
    Threads.map(byTag.entrySet(), TAGS_AT_ONCE, tag -> follow(tag.getKey(), tag.getValue()));
  }

  Map<Reference, Move> moves() {
    return moves;
  }

  /** Why a pin stays although its tag has moved. */
  @Nullable String whyKept(Reference pin) {
    return kept.get(pin);
  }

  /** Why a pin stays although the registry has also answered an earlier digest. */
  @Nullable String whyHeld(Reference pin) {
    return held.get(pin);
  }

  /** Whether a pin's name is partial, and the repository that it suggests lacks its digest. */
  boolean isElsewhere(Reference pin) {
    return elsewhere.contains(pin);
  }

  @Nullable AgentException failure(Reference image) {
    return failures.get(image);
  }

  private Reference follow(Reference tag, List<Reference> uses) {
    ImageResolver lookup = resolver.open(tag);
    RemoteImages images = lookup.images();
    List<Reference> open = new ArrayList<>(uses);
    try {
      Digest answered = wanted(images, lookup.latest());
      uses.stream().filter(use -> belongsElsewhere(images, use, answered)).forEach(elsewhere::add);
      open.removeIf(elsewhere::contains);
      // A pin that stays needs no confirmation of where the tag went.
      open.removeIf(
          use -> contentOnly && !answered.equals(use.digest()) && keeps(lookup, use, answered));
      TagTarget target = target(lookup, open);
      Digest wanted = wanted(images, target.digest());
      for (Reference use : List.copyOf(open)) {
        boolean waits = target.awaited() != null && use.digest() != null;
        if (waits || wanted.equals(use.digest())) {
          open.remove(use);
          if (target.hold() != null && !(waits && answered.equals(use.digest()))) {
            held.put(use, target.hold());
          }
        }
      }
      if (contentOnly && !wanted.equals(answered)) {
        open.removeIf(use -> keeps(lookup, use, wanted));
      }
      if (!open.isEmpty()) {
        List<Move> due =
            open.stream().map(use -> new Move(use, wanted, explain(images, use, wanted))).toList();
        lookup.verify(wanted, VERIFIED);
        due.forEach(move -> moves.put(move.from(), move));
      }
    } catch (AgentException failure) {
      open.forEach(use -> failures.put(use, failure));
    }
    return tag;
  }

  /** A stranger may own the same name on Docker Hub. The old digest shows whose image it is. */
  private boolean belongsElsewhere(RemoteImages images, Reference use, Digest answered) {
    Digest old = use.digest();
    return old != null && !old.equals(answered) && !writtenInFull.contains(use) && !images.has(old);
  }

  private TagTarget target(ImageResolver lookup, List<Reference> uses) {
    RemoteImages images = lookup.images();
    Digest latest = lookup.latest();
    Digest wanted = wanted(images, latest);
    List<Digest> others =
        uses.stream()
            .flatMap(use -> Optional.ofNullable(use.digest()).stream())
            .filter(digest -> !digest.equals(wanted))
            .toList();
    return lookup.trackPins(platform, others, digest -> version(images, digest, others, latest));
  }

  /** Reads the manifests that the comparison needs anyway. */
  private TagVersion version(
      RemoteImages images, Digest digest, List<Digest> pinned, Digest latest) {
    if (platform != null) {
      return TagVersion.of(images.select(digest, platform));
    }
    if (pinned.contains(digest)) {
      return new Comparison(images, digest, latest).version(digest);
    }
    try {
      return pinned.isEmpty()
          ? images.version(digest)
          : new Comparison(images, pinned.get(0), digest).version(digest);
    } catch (AgentException oldDigestIsGone) {
      return images.version(digest);
    }
  }

  private Digest wanted(RemoteImages images, Digest top) {
    return platform == null ? top : images.select(top, platform).manifestDigest();
  }

  /** Only the registry's word that something is gone moves such a pin; an outage fails. */
  private boolean keeps(ImageResolver lookup, Reference pin, Digest wanted) {
    Digest old = pin.digest();
    if (old == null) {
      return false;
    }
    try {
      Comparison comparison = new Comparison(lookup.images(), old, wanted);
      if (!comparison.sameContent()) {
        return false;
      }
      String detail = comparison.detail();
      lookup.verify(old, VERIFIED);
      kept.put(pin, detail);
      return true;
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.NOT_PULLABLE) {
        return false;
      }
      throw failure;
    }
  }

  private String explain(RemoteImages images, Reference use, Digest wanted) {
    Digest old = use.digest();
    if (old == null) {
      return "first pin";
    }
    try {
      Comparison comparison = new Comparison(images, old, wanted);
      boolean gone = contentOnly && comparison.sameContent();
      return comparison.detail() + (gone ? ", but the old digest can no longer be pulled" : "");
    } catch (AgentException unexplained) {
      return "new digest; it cannot be compared with the old one";
    }
  }
}
