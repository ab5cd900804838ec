package io.github.dockerdigest.resolve;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PolicySettings;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.VersionRange;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@code resolve} command: from names to digests that can be pulled. It needs no engine. */
public final class Resolve {
  private static final Logger LOG = LoggerFactory.getLogger(Resolve.class);
  private static final int CONCURRENT_IMAGES = 32;

  /**
   * The result for one name. Its fields are the command's JSON output.
   *
   * @param pinned the name as typed, with its tag and the digest
   * @param newerTag the higher version that {@code track} has chosen, which the other fields then
   *     describe
   */
  public record Result(
      String image,
      @Nullable String pinned,
      @Nullable Digest remoteDigest,
      @Nullable String newerTag,
      @Nullable ErrorInfo error) {}

  private record Found(@Nullable String newerTag, Digest digest) {}

  private final Resolver resolver;
  private final PolicySettings settings;
  private final @Nullable Platform platform;

  /**
   * With a platform, the result is the digest of that platform's manifest. A flag such as {@code
   * --track} counts as a setting of each named image, not as a general one.
   */
  public Resolve(Resolver resolver, @Nullable Platform platform, PolicySettings settings) {
    this.settings = settings;
    this.resolver = resolver;
    this.platform = platform;
  }

  public List<Result> all(List<String> names) {
    Map<Reference, CompletableFuture<Found>> digests = new ConcurrentHashMap<>();
    List<Reference> distinct =
        names.stream().flatMap(name -> Reference.tryParse(name).stream()).distinct().toList();
    Threads.map(
        distinct,
        CONCURRENT_IMAGES,
        image -> Optional.ofNullable(digests.put(image, attempt(image))));
    return names.stream().map(name -> result(name, digests)).toList();
  }

  private static Result result(String name, Map<Reference, CompletableFuture<Found>> digests) {
    String displayName =
        Reference.tryParse(name).map(Reference::toString).orElse(Reference.asTyped(name));
    try {
      Reference image = Reference.parse(name);
      Found found = Threads.join(requireNonNull(digests.get(image)));
      String typed = name.replaceFirst("@.*", "");
      boolean hasTag = typed.lastIndexOf(':') > typed.lastIndexOf('/');
      String repository = hasTag ? typed.substring(0, typed.lastIndexOf(':')) : typed;
      String tag = found.newerTag() != null ? found.newerTag() : image.tag();
      String pinned = repository + (tag == null ? "" : ":" + tag) + "@" + found.digest();
      return new Result(displayName, pinned, found.digest(), found.newerTag(), null);
    } catch (AgentException failure) {
      return new Result(displayName, null, null, null, ErrorInfo.of(failure));
    }
  }

  /** Runs on this thread. The future holds the result or the error. */
  private CompletableFuture<Found> attempt(Reference image) {
    return CompletableFuture.supplyAsync(() -> find(image), Runnable::run);
  }

  private Found find(Reference image) {
    Optional<Reference> newer = rangeOf(image).flatMap(range -> newest(image, range));
    ImageResolver lookup = resolver.open(newer.orElse(image));
    return new Found(
        newer.map(Reference::tag).orElse(null),
        platform == null ? lookup.resolveAndVerify() : lookup.resolveAndVerify(platform));
  }

  /**
   * If {@code track} is only a general setting, it is ignored for an image that has a digest or
   * whose tag has no version.
   */
  private Optional<VersionRange> rangeOf(Reference image) {
    UpdatePolicy own = settings.rangeFlags().over(settings.entryOf(image));
    Optional<VersionRange> range = VersionRange.of(own.over(settings.general()));
    if (own.find(PolicyKey.TRACK).isPresent()) {
      return range;
    }
    range
        .flatMap(VersionRange::patternError)
        .ifPresent(error -> LOG.warn("not tracking {}: {}", image.familiar(), error.getMessage()));
    return range.filter(
        each -> image.digest() == null && each.appliesTo(requireNonNull(image.tag())));
  }

  private Optional<Reference> newest(Reference image, VersionRange range) {
    NewerTags newer =
        resolver
            .open(image)
            .newerTags(range, platform == null ? Platforms.ALL : Platforms.only(platform));
    if (newer.warning() != null) {
      LOG.warn("{}: {}", image.familiar(), newer.warning());
    }
    return newer.best().map(NewerTag::image);
  }
}
