package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.ImagePlan.TagPlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedTag;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.ImageSpec;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides a local tag's status and what to pull, by comparing it with what the registry has. */
public final class TagPlanner {
  private final ObservedImage observed;
  private final ImageSpec spec;
  private final ObservedTag tag;
  private final @Nullable LocalImage local;

  private TagPlanner(ObservedImage observed, ObservedTag tag) {
    this.observed = observed;
    this.spec = observed.spec();
    this.tag = tag;
    this.local = tag.local();
  }

  /**
   * The decision if Puppet's {@code ensure} alone makes it; empty if the registry must be asked.
   */
  public static Optional<Decision> byEnsure(ImageSpec spec, boolean present) {
    if (spec.pin() == null
        && present
        && spec.isResource()
        && spec.ensure().is(Ensure.State.PRESENT)) {
      return Optional.of(Decision.current(Reason.PINNED, "present"));
    }
    if (spec.pin() == null && !present && spec.ensure().is(Ensure.State.ABSENT)) {
      return Optional.of(Decision.held(Reason.DECLARED, "Puppet says ensure => absent"));
    }
    return Optional.empty();
  }

  static TagPlan plan(ObservedImage observed, ObservedTag tag) {
    return new TagPlanner(observed, tag).plan();
  }

  private TagPlan plan() {
    AgentException error = tag.upstream().error();
    if (error != null) {
      return withoutAnswer(error);
    }
    Decision decision = byEnsure(spec, local != null).orElseGet(this::compare);
    Upstream reported = tag.tagOfPin().equals(Upstream.NOT_ASKED) ? tag.upstream() : tag.tagOfPin();
    if (local == null && decision.reason() == Reason.UNSIGNED) {
      return new TagPlan(
          null,
          tag.platform(),
          Decision.missing(null).skip(decision.detail()),
          null,
          reported.digest(),
          unverified(decision));
    }
    return new TagPlan(local, tag.platform(), decision, tag.localDigest(), reported.digest(), null);
  }

  private AgentException unverified(Decision hold) {
    return requireNonNullElse(
        observed.constraints().signatures().error(),
        new Signature(requireNonNull(tag.upstream().digest()), false, hold.detail())
            .refusal(spec.image()));
  }

  private Decision compare() {
    Upstream upstream = tag.upstream();
    ImageVersion offered = upstream.offered();
    if (offered != null && local == null) {
      return observed
          .holds()
          .unsigned(offered)
          .orElseGet(() -> observed.constraints().signatures().explain(Decision.missing(offered)));
    }
    if (offered != null && local != null && upstream.differsFrom(local.content())) {
      return spec.pin() == null
          ? observed.holds().decide(local.content(), upstream.candidates())
          : observed.holds().decide(local.content(), offered);
    }
    if (spec.pin() != null) {
      return Decision.current(Reason.PINNED, describePin());
    }
    Decision current =
        offered == null
            ? Decision.UP_TO_DATE
            : Decision.current(Reason.SAME_CONTENT, upstream.metadataChange());
    return current.heldIfFlapping(upstream.flapping());
  }

  private String describePin() {
    Upstream now = tag.tagOfPin();
    if (now.error() != null) {
      return "pinned; the tag is unknown (" + now.error().kind() + ")";
    }
    return now.digest() == null || now.digest().equals(spec.pin())
        ? "pinned"
        : "pinned; the tag has moved";
  }

  private TagPlan withoutAnswer(AgentException error) {
    if (observed.host().offline() && local == null) {
      return new TagPlan(null, tag.platform(), Decision.missing(null), null, null, null);
    }
    if (local != null && spec.pin() == null && isUnknownToRegistry(error.kind())) {
      Decision decision = Decision.local("never pulled, and unknown to the registry");
      return new TagPlan(local, tag.platform(), decision, null, null, null);
    }
    return new TagPlan(local, tag.platform(), Decision.UNKNOWN, tag.localDigest(), null, error);
  }

  /** Many registries give the same answer for an unknown name as for a private one. */
  private boolean isUnknownToRegistry(ErrorKind error) {
    boolean neverAnswered = observed.record().tag().lastAnswer() == null;
    boolean notFound = error == ErrorKind.NOT_FOUND;
    boolean refused = error == ErrorKind.UNAUTHORIZED && neverAnswered;
    if (observed.host().recordsPulls()) {
      return tag.localDigest() == null
          && (notFound || refused || (observed.host().offline() && neverAnswered));
    }
    // Podman names the images that it builds localhost/NAME.
    return neverAnswered
        && (notFound
            || (refused && spec.repository().onDockerHub() && spec.isDiscovered())
            || spec.repository().host().equals("localhost"));
  }
}
