package io.github.dockerdigest.sync;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Difference;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.resolve.Follower;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.Resolved;
import io.github.dockerdigest.spec.Ensure;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares one local tag with the registry. */
final class TagCheck {
  private static final String FOLLOWER = "tag";

  private final Inquiry inquiry;
  private final Host host;
  private final Goal goal;
  private final Platform platform;
  private @Nullable LocalImage local;
  private @Nullable Digest remoteDigest;

  TagCheck(Inquiry inquiry, @Nullable LocalImage local) {
    this.inquiry = inquiry;
    this.host = inquiry.host;
    this.goal = inquiry.goal;
    this.local = local;
    this.platform =
        requireNonNullElse(
            goal.policy().platform(),
            local == null ? host.engine().info().platform() : local.content().platform());
  }

  TagFinding run() {
    try {
      Digest pin = goal.pin();
      Decision decision = pin == null ? follow() : hold(pin);
      if (local != null && local.blank()) {
        // Its containers are compared with it next, and a blank image equals only itself.
        exactLocal();
      }
      return finding(decision, null);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException failure) {
      return withoutAnswer(failure);
    }
  }

  private Decision follow() {
    if (goal.origin() == Goal.Origin.PUPPET
        && goal.ensure().is(Ensure.State.PRESENT)
        && local != null) {
      return Decision.current(Reason.PINNED, "present");
    }
    if (local == null && goal.ensure().is(Ensure.State.ABSENT)) {
      return Decision.held(Reason.DECLARED, "Puppet says ensure => absent");
    }
    Resolved resolved = inquiry.resolver.resolve(platforms(), follower());
    remoteDigest = resolved.digest();
    return compareWith(resolved).ifFlapping(resolved.hold());
  }

  private Follower follower() {
    String id = local == null ? "" : local.id().toString();
    Digest digest = localDigest().orElse(null);
    return local == null || !fits(local)
        ? new Follower(FOLLOWER, id, digest, Set.of(), null)
        : new Follower(
            FOLLOWER,
            id,
            digest,
            Set.copyOf(local.digestsIn(goal.repository())),
            new Follower.Local(local.content(), local.created()));
  }

  private Decision compareWith(Resolved resolved) {
    Digest latest = resolved.digest();
    if (resolved.unchanged()) {
      if (!resolved.waiting()) {
        host.observe(
            goal.image(), seen -> seen.answered(latest).confirming(latest).with(FOLLOWER, null));
      }
      return Decision.current(Reason.SAME_DIGEST, "up to date");
    }
    PlatformImage offered = resolved.images().get(0);
    LocalImage have = exactLocal();
    if (have == null) {
      return Decision.missing(offered.version());
    }
    if (have.content().sameAs(offered.content())) {
      inquiry.caughtUp(FOLLOWER);
      return Decision.current(Reason.SAME_CONTENT, explain(offered));
    }
    return inquiry.choose(
        FOLLOWER,
        have.content(),
        offered.version(),
        older -> inquiry.resolver.verify(older, platforms()));
  }

  private Decision hold(Digest pin) {
    remoteDigest = pin;
    if (has(pin) || (goal.image().digest() != null && local != null && fits(local))) {
      return pinned(pin);
    }
    ImageVersion wanted =
        host.images()
            .find(goal.repository().at(pin), goal.policy().platform())
            .filter(image -> image.content().platform().equals(platform) && !image.blank())
            .map(image -> new ImageVersion(pin, image.content()))
            .orElseGet(() -> select(pin).version());
    LocalImage have = exactLocal();
    if (have == null) {
      return Decision.missing(wanted);
    }
    return have.content().sameAs(wanted.content())
        ? pinned(pin)
        : inquiry.holds.decide(have.content(), wanted);
  }

  /** Where the tag is now is worth reporting, but a pin needs no answer. */
  private Decision pinned(Digest pin) {
    // A fleet that gets its digests from Puppet must not cost a request for each node's facts.
    boolean unasked = goal.ensure().digest() != null && !host.door().equals("command");
    if (goal.image().tag() == null || goal.origin() == Goal.Origin.PUPPET || unasked) {
      return Decision.current(Reason.PINNED, "pinned");
    }
    try {
      remoteDigest = inquiry.resolver.latest();
      return Decision.current(
          Reason.PINNED, pin.equals(remoteDigest) ? "pinned" : "pinned; the tag has moved");
    } catch (AgentException failure) {
      remoteDigest = null;
      return Decision.current(Reason.PINNED, "pinned; the tag is unknown (" + failure.kind() + ")");
    }
  }

  private PlatformImage select(Digest top) {
    return inquiry.remote.select(top, platforms()).get(0);
  }

  private Platforms platforms() {
    return host.platformsToPull(goal, local == null ? null : platform);
  }

  private boolean has(Digest digest) {
    return local != null && local.digestsIn(goal.repository()).contains(digest) && fits(local);
  }

  private boolean fits(LocalImage image) {
    return image.content().platform().equals(platform);
  }

  /** The containerd store hides the config digest; the old index in the registry reveals it. */
  private @Nullable LocalImage exactLocal() {
    if (local != null && local.content().config() == null) {
      inquiry.remote.findPrevious(local.id(), local.platformOr(platform));
      local = host.images().exact(local, goal.policy().platform());
    }
    return local;
  }

  private String explain(PlatformImage offered) {
    Optional<Digest> before = localDigest();
    if (before.isEmpty()) {
      return "same content, built or loaded here";
    }
    return inquiry
        .remote
        .findPrevious(before.get(), platform)
        .map(former -> Difference.inMetadata(former, offered))
        .orElse(Difference.UNEXPLAINED);
  }

  private TagFinding withoutAnswer(AgentException failure) {
    boolean neverAnswered = inquiry.observed.answer() == null && goal.pin() == null;
    if (host.remote().offline() && local == null) {
      return finding(Decision.missing(null), null);
    }
    if (local != null && goal.pin() == null && isUnknownToRegistry(failure, neverAnswered)) {
      return finding(Decision.local("never pulled, and unknown to the registry"), null);
    }
    return finding(Decision.unknown(), failure);
  }

  /** Many registries answer for a name that they lack as they do for one that is private. */
  private boolean isUnknownToRegistry(AgentException failure, boolean neverAnswered) {
    boolean refused = failure.kind() == ErrorKind.UNAUTHORIZED && neverAnswered;
    boolean lacking = failure.kind() == ErrorKind.NOT_FOUND;
    if (host.engine().info().store().repoDigestProvesPull()) {
      return localDigest().isEmpty()
          && (lacking || refused || (host.remote().offline() && neverAnswered));
    }
    // Podman files what it builds under this name, where no registry listens.
    return neverAnswered
        && (lacking
            || (refused && goal.repository().onDockerHub() && goal.isDiscovered())
            || goal.repository().host().equals("localhost"));
  }

  private Optional<Digest> localDigest() {
    Digest preferred = goal.pin() == null ? remoteDigest : goal.pin();
    Digest shown = preferred != null && has(preferred) ? preferred : inquiry.observed.confirmed();
    return Optional.ofNullable(local).flatMap(image -> image.digestIn(goal.repository(), shown));
  }

  private TagFinding finding(Decision decision, @Nullable AgentException error) {
    Digest localDigest = decision.status() == Status.LOCAL ? null : localDigest().orElse(null);
    return new TagFinding(
        local, platform, decision, localDigest, error == null ? remoteDigest : null, error);
  }
}
