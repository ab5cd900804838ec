package io.github.dockerdigest.resolve;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.VersionRange;
import io.github.dockerdigest.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists a repository's tags, and examines those with a higher version than an image's own tag. */
final class TagSearch {
  private static final Logger LOG = LoggerFactory.getLogger(TagSearch.class);

  /**
   * Docker dates from 2013, so an earlier build time is the fixed timestamp of a reproducible
   * build.
   */
  private static final Instant FIRST_REAL_DATE = Instant.parse("2013-01-01T00:00:00Z");

  /** Official images rebuild all their versions in one batch, in any order, over some hours. */
  private static final Duration SAME_BATCH = Duration.ofDays(1);

  /**
   * Errors that make only one tag unusable. Any other error is thrown, as skipping the tag could
   * miss the best one.
   */
  private static final Set<ErrorKind> UNUSABLE =
      EnumSet.of(ErrorKind.NOT_FOUND, ErrorKind.NO_PLATFORM, ErrorKind.NOT_PULLABLE);

  private final Resolver resolver;
  private final ImageResolver current;
  private final Reference image;
  private final Platforms wanted;

  TagSearch(Resolver resolver, ImageResolver current, Reference image, Platforms wanted) {
    this.resolver = resolver;
    this.current = current;
    this.image = image;
    this.wanted = wanted;
  }

  NewerTags find(VersionRange range, Supplier<Instant> runningCreated) {
    range.requireVersion(image);
    String tag = requireNonNull(image.tag());
    List<String> tags = current.images().versionTags(resolver.state());
    Supplier<Instant> running = Lazy.of(runningCreated);
    return new NewerTags(
        image,
        range.newerThan(tag, tags),
        range.endedVariant(tag, tags).orElse(null),
        newer -> examine(new Reference(image.repository(), newer, null), running.get()));
  }

  /** When the image's pinned digest, or else its tag, was built. The epoch if it is gone. */
  Instant created() {
    try {
      Digest top = image.digest() != null ? image.digest() : digestOf(image);
      List<PlatformImage> selected = select(top);
      if (image.digest() == null) {
        remember(image, "track from", top);
      }
      return createdOf(selected);
    } catch (AgentException failure) {
      if (!isUnusable(failure)) {
        throw failure;
      }
      return Instant.EPOCH;
    }
  }

  private Digest digestOf(Reference tag) {
    return resolver.remote().offline()
        ? remembered(tag, "track from").orElseGet(current::latest)
        : current.head().digest();
  }

  private Optional<NewerTag> examine(Reference tag, Instant running) {
    try {
      Optional<Digest> verified = remembered(tag, "track to");
      if (resolver.remote().offline() && verified.isEmpty()) {
        return Optional.empty();
      }
      Digest top =
          resolver.remote().offline()
              ? verified.get()
              : current.images().head(requireNonNull(tag.tag())).digest();
      List<PlatformImage> selected = select(top);
      Instant created = createdOf(selected);
      if (selected.isEmpty() || isOlder(created, running)) {
        LOG.debug("passing over {}: it is not an image built after {}", tag, running);
        return Optional.empty();
      }
      if (!verified.equals(Optional.of(top))) {
        current.verify(top, wanted);
        remember(tag, "track to", top);
      }
      return Optional.of(
          new NewerTag(tag, new Resolved(top, selected, null, false).version(), created));
    } catch (AgentException failure) {
      if (!isUnusable(failure)) {
        throw failure;
      }
      LOG.debug("passing over {}: {}", tag, failure.getMessage());
      return Optional.empty();
    }
  }

  private static boolean isOlder(Instant created, Instant running) {
    return created.isAfter(FIRST_REAL_DATE)
        && Duration.between(created, running).compareTo(SAME_BATCH) >= 0;
  }

  private List<PlatformImage> select(Digest top) {
    return wanted instanceof Platforms.All
        ? current.images().first(top).stream().toList()
        : current.images().select(top, wanted);
  }

  private Optional<Digest> remembered(Reference tag, String role) {
    return Optional.ofNullable(resolver.state().images().get(keyOf(tag, role)).tag().lastAnswer());
  }

  private void remember(Reference tag, String role, Digest top) {
    State state = resolver.state();
    if (!remembered(tag, role).equals(Optional.of(top))) {
      state.ifPossible(
          () ->
              state
                  .images()
                  .update(keyOf(tag, role), record -> record.with(record.tag().withAnswer(top))));
    }
  }

  /**
   * A separate record, so that examining a tag does not change the history that decides its
   * updates.
   */
  private Reference keyOf(Reference tag, String role) {
    return Resolver.keyOf(tag, role + " " + wanted.platforms());
  }

  private static Instant createdOf(List<PlatformImage> selected) {
    return selected.isEmpty() ? Instant.EPOCH : selected.get(0).created();
  }

  private static boolean isUnusable(AgentException failure) {
    return UNUSABLE.contains(failure.kind()) || failure.code() == ErrorCode.BLOCKED_BY_POLICY;
  }
}
