package io.github.dockerdigest.resolve;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Signature;
import io.github.dockerdigest.plan.TagState;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.registry.Head;
import io.github.dockerdigest.spec.VersionRange;
import io.github.dockerdigest.state.State;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resolves one image's tag to a digest, within one deadline. The steps are always the same: send a
 * HEAD request for the tag, check the answer against the tag's history ({@link TagTracker}), select
 * the platforms, verify that they can be pulled, and store the answer. An unchanged tag costs only
 * the HEAD request.
 *
 * <p>In this class, to "verify" a digest is to check that it can be pulled; signatures are a
 * separate check. {@code top} is a top-level digest: the one that a tag points to.
 */
public final class ImageResolver {
  private static final Logger LOG = LoggerFactory.getLogger(ImageResolver.class);

  private final Resolver resolver;
  private final Remote remote;
  private final State state;
  private final Reference image;
  private final RemoteImages images;
  private final Optional<ImageSignatures> signatures;

  /**
   * Read once, so that the result stored for one {@link Follower} does not affect the next follower
   * in the same run.
   */
  private final Supplier<TagState> stored;

  ImageResolver(Resolver resolver, Reference image, Optional<Credentials> login) {
    this.resolver = resolver;
    this.remote = resolver.remote();
    this.state = resolver.state();
    this.image = image;
    this.images = new RemoteImages(remote, image.repository(), login);
    this.signatures =
        resolver
            .verifier()
            .open(image.repository())
            .map(found -> new ImageSignatures(found, images, image));
    this.stored = Lazy.of(() -> state.images().get(image).tag());
  }

  /** Reads manifests and configs of the image's repository. */
  public RemoteImages images() {
    return images;
  }

  /** The digest that {@code follower} should have. A new digest is verified and then stored. */
  public Resolved resolve(Platforms wanted, Follower follower) {
    TagTarget target = follow(wanted, follower);
    Digest top = target.digest();
    boolean waiting = target.awaited() != null && target.hold() != null;
    // An image that was built or loaded has no digest, but is also kept while the tag is flapping
    // (alternating between digests).
    if (follower.has(top) || (waiting && follower.local() != null)) {
      return new Resolved(top, List.of(), target.hold(), waiting);
    }
    List<PlatformImage> selected = images.select(top, wanted);
    if (!top.equals(lastAnswer())) {
      verifyAndStore(top, wanted, image);
    }
    return new Resolved(top, selected, target.hold(), waiting);
  }

  /**
   * The digest for a caller that does not use the Docker engine. A new one is verified on every
   * platform.
   */
  public Digest resolve() {
    if (image.digest() != null) {
      return image.digest();
    }
    Digest top = followLastAnswer();
    if (!top.equals(lastAnswer())) {
      verifyAndStore(top, Platforms.ALL, image);
    }
    return top;
  }

  /** Like {@link #resolve()}, for a caller that stores the {@code known} digest itself. */
  public Digest resolveAfter(@Nullable Digest known) {
    Digest top = requireSigned(followKnown(image, known, Platforms.ALL), Platforms.ALL);
    if (!top.equals(known)) {
      verify(top, Platforms.ALL);
    }
    return top;
  }

  /** Like {@link #resolve()}, but also verifies a digest that is pinned or was verified before. */
  Digest resolveAndVerify() {
    Digest top = requireNonNullElseGet(image.digest(), this::followLastAnswer);
    requireSigned(top, Platforms.ALL);
    if (!isKnownOffline(top)) {
      verifyAndStore(top, Platforms.ALL, image);
    }
    return top;
  }

  /** The verified manifest of one platform. The registry may lack those of the other platforms. */
  Digest resolveAndVerify(Platform platform) {
    Platforms wanted = Platforms.only(platform);
    Digest top;
    if (image.digest() != null || remote.offline()) {
      top = requireSigned(requireNonNullElseGet(image.digest(), this::latest), wanted);
      if (!isKnownOffline(top)) {
        verify(top, wanted);
      }
    } else {
      // A digest that is verified for one platform must not be stored as the whole tag's answer.
      Reference key = Resolver.keyOf(image, "resolve " + platform);
      Digest known = state.images().get(key).tag().lastAnswer();
      top = requireSigned(followKnown(key, known == null ? lastAnswer() : known, wanted), wanted);
      verifyAndStore(top, wanted, key);
    }
    return images.select(top, platform).manifestDigest();
  }

  /**
   * Fails unless the registry has everything that a pull of {@code top} needs. A platform is
   * checked once in each run.
   *
   * @return the selected images, as from {@link RemoteImages#select(Digest, Platforms)}; none for
   *     {@link Platforms.All}
   */
  public List<PlatformImage> verify(Digest top, Platforms wanted) {
    if (wanted instanceof Platforms.All all) {
      images.verifyAll(top, all.manifestBudget());
      return List.of();
    }
    List<PlatformImage> selected = images.select(top, wanted);
    selected.forEach(images::verify);
    return selected;
  }

  /** Whether a rule of the setting {@code verify} covers the image. */
  public boolean requiresSignature() {
    return signatures.isPresent();
  }

  public boolean acceptsKeyless() {
    return signatures.filter(each -> each.signatures().needsCosign()).isPresent();
  }

  /**
   * Whether {@code top}, or the manifest of each wanted platform, is signed. Empty if no rule
   * covers the image. A signature that was accepted earlier costs no request. Throws if the rule is
   * invalid, the registry fails, cosign is missing, or the agent is offline and has no stored
   * result.
   */
  public Optional<Signature> signature(Digest top, Platforms wanted) {
    return signatures.map(each -> each.of(top, wanted));
  }

  /**
   * The valid signature that an earlier check stored, for the platforms of that check. Empty if the
   * rule no longer accepts its signer. Makes no request. Throws for an invalid rule.
   */
  public Optional<Signature> knownSignature(Digest top) {
    return signatures.flatMap(each -> each.known(top));
  }

  /** Returns {@code top}, or throws if it lacks a signature that it needs. */
  public Digest requireSigned(Digest top, Platforms wanted) {
    Optional<Signature> refused = signature(top, wanted).filter(found -> !found.verified());
    if (refused.isPresent()) {
      throw refused.get().refusal(image);
    }
    return top;
  }

  /** The tag's digest, unchecked and unverified. Offline, it is the last stored answer. */
  public Digest latest() {
    Digest last = remote.offline() ? lastAnswer() : null;
    return last != null ? last : head().digest();
  }

  /** The registry's response for the tag. It is requested once in each run. */
  public Head head() {
    return images.head(requireNonNull(image.tag()));
  }

  /**
   * Checks the tag against the digests that are pinned in files. A CI job has no stored history, so
   * a new digest is confirmed with repeated requests ({@link TagAnswer}) unless its image was
   * created later. Nothing is verified.
   */
  public TagTarget trackPins(
      @Nullable Platform platform, List<Digest> pinned, Function<Digest, TagVersion> reader) {
    return resolver.track(image, "pin " + platform, answer(true), pinned, reader);
  }

  /**
   * The tags in {@code range} above this image's own, without those that cannot be pulled or were
   * built before {@code runningCreated}. Throws unless the range applies to the image.
   */
  public NewerTags newerTags(VersionRange range, Platforms wanted, Instant runningCreated) {
    return new TagSearch(resolver, this, image, wanted).find(range, () -> runningCreated);
  }

  /**
   * For a caller that does not use the Docker engine. Build times are compared with that of the
   * image's pinned digest, or else of its tag. Tags that lack a required signature are skipped.
   */
  public NewerTags newerTags(VersionRange range, Platforms wanted) {
    TagSearch search = new TagSearch(resolver, this, image, wanted);
    return search.find(range, search::created).keeping(tag -> isSigned(tag, wanted));
  }

  private boolean isSigned(NewerTag tag, Platforms wanted) {
    Optional<Signature> refused =
        signature(tag.version().digest(), wanted).filter(found -> !found.verified());
    refused.ifPresent(
        found -> LOG.warn("passing over {}: {}", tag.image().familiar(), found.detail()));
    return refused.isEmpty();
  }

  private TagTarget follow(Platforms wanted, Follower follower) {
    // If someone changed the follower's image during this run, the cached digest could undo that
    // change.
    if (remote.digests().imageChanged(image + " " + follower.name(), follower.imageId())
        && !follower.has(latest())) {
      remote.digests().forget(image);
    }
    Digest latest = latest();
    if (remote.offline()) {
      return new TagTarget(latest, null);
    }
    Digest deployed = follower.has(latest) ? latest : follower.digest();
    boolean queued =
        stored.get().waiting().containsKey(follower.name()) && latest.equals(lastAnswer());
    return tracker(image, top -> version(top, wanted, follower))
        .follow(answer(false), Stream.ofNullable(deployed).toList(), queued)
        .keeping(deployed);
  }

  private Digest followLastAnswer() {
    return remote.offline()
        ? latest()
        : warnIfHeld(
            tracker(image, images::version)
                .follow(answer(false), List.of(), false)
                .keeping(lastAnswer()));
  }

  private Digest followKnown(Reference key, @Nullable Digest known, Platforms wanted) {
    return warnIfHeld(
        tracker(key, top -> version(top, wanted))
            .follow(answer(false), Stream.ofNullable(known).toList(), false)
            .keeping(known));
  }

  private TagVersion version(Digest top, Platforms wanted, Follower follower) {
    if (!follower.has(top)) {
      return version(top, wanted);
    }
    Follower.Local local = follower.local();
    if (local != null) {
      return new TagVersion(top, local.content().fingerprint(), local.created());
    }
    return images.findPrevious(top, wanted).stream()
        .findFirst()
        .map(TagVersion::of)
        .orElse(TagVersion.opaque(top));
  }

  private TagVersion version(Digest top, Platforms wanted) {
    return wanted instanceof Platforms.All
        ? images.version(top)
        : TagVersion.of(images.select(top, wanted).get(0));
  }

  private TagAnswer answer(boolean suspect) {
    Head head = head();
    boolean fromMirror = !head.endpoint().equals(image.repository().host());
    return new TagAnswer(
        head.digest(),
        fromMirror,
        suspect || fromMirror,
        () -> images.headAtOrigin(requireNonNull(image.tag()), fromMirror));
  }

  private void verifyAndStore(Digest top, Platforms wanted, Reference key) {
    verify(top, wanted);
    state.ifPossible(
        () -> state.images().update(key, record -> record.with(record.tag().withAnswer(top))));
  }

  private TagTracker tracker(Reference key, Function<Digest, TagVersion> reader) {
    return new TagTracker(state, resolver.clock(), key, reader);
  }

  private Digest warnIfHeld(TagTarget target) {
    if (target.hold() != null) {
      LOG.warn(
          "holding {} at {}: {}", image.familiar(), target.digest().abbreviated(), target.hold());
    }
    return target.digest();
  }

  private boolean isKnownOffline(Digest top) {
    return remote.offline() && top.equals(lastAnswer());
  }

  private @Nullable Digest lastAnswer() {
    return stored.get().lastAnswer();
  }
}
