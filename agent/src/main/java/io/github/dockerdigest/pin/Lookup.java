package io.github.dockerdigest.pin;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.resolve.Remote;
import io.github.dockerdigest.resolve.RemoteImages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the registries what each distinct reference should be pinned to. */
final class Lookup {
  private static final int TAGS_AT_ONCE = 32;

  private final Remote remote;
  private final @Nullable Platform platform;
  private final boolean contentOnly;
  private final Map<Reference, Move> moves = new ConcurrentHashMap<>();
  private final Map<Reference, String> kept = new ConcurrentHashMap<>();
  private final Map<Reference, Failure> failures = new ConcurrentHashMap<>();

  Lookup(Remote remote, @Nullable Platform platform, boolean contentOnly) {
    this.remote = remote;
    this.platform = platform;
    this.contentOnly = contentOnly;
  }

  /** Each reference has a tag. */
  void ask(Stream<Reference> references) {
    Map<Reference, List<Reference>> byTag =
        references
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

  @Nullable Failure failure(Reference image) {
    return failures.get(image);
  }

  private Reference follow(Reference tag, List<Reference> uses) {
    RemoteImages images = remote.open(tag.repository(), Optional.empty());
    List<Reference> open = new ArrayList<>(uses);
    try {
      Digest top = images.head(requireNonNull(tag.tag()), null);
      Digest wanted = platform == null ? top : images.select(top, platform).manifestDigest();
      open.removeIf(use -> wanted.equals(use.digest()));
      if (contentOnly) {
        open.removeIf(use -> keeps(images, use, wanted));
      }
      if (!open.isEmpty()) {
        images.proveWhole(wanted);
        open.forEach(use -> moves.put(use, new Move(use, wanted, explain(images, use, wanted))));
      }
    } catch (Failure failure) {
      open.forEach(use -> failures.put(use, failure));
    }
    return tag;
  }

  /** Only the registry's word that something is gone moves such a pin; an outage fails. */
  private boolean keeps(RemoteImages images, Reference pin, Digest wanted) {
    Digest old = pin.digest();
    if (old == null) {
      return false;
    }
    try {
      Comparison comparison = Comparison.of(images.platforms(old), images.platforms(wanted));
      if (comparison.sameContent()) {
        images.proveWhole(old);
        kept.put(pin, comparison.detail());
      }
      return comparison.sameContent();
    } catch (Failure failure) {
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
      Comparison comparison = Comparison.of(images.platforms(old), images.platforms(wanted));
      boolean gone = contentOnly && comparison.sameContent();
      return comparison.detail() + (gone ? ", but the old digest can no longer be pulled" : "");
    } catch (Failure unexplained) {
      return "new digest; it cannot be compared with the old one";
    }
  }
}
