package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The status of one tag or service, and what to deploy.
 *
 * @param detail the reason in words
 * @param target the version to deploy; null if nothing is to be deployed in this run
 * @param skipped whether the new version is deliberately left alone, by later runs too, for example
 *     until a command names the image
 * @param waiting the version that is held back, if any
 */
public record Decision(
    Status status,
    @Nullable Reason reason,
    String detail,
    @Nullable ImageVersion target,
    boolean skipped,
    @Nullable Waiting waiting) {

  /** Content that is held. {@code until} is null if no time ends the hold. */
  public record Waiting(ImageVersion version, @Nullable Instant until) {}

  public static final Decision UNKNOWN = new Decision(Status.UNKNOWN, null, "", null, false, null);

  static final Decision UP_TO_DATE = current(Reason.SAME_DIGEST, "up to date");

  static Decision current(Reason reason, String detail) {
    return new Decision(Status.CURRENT, reason, detail, null, false, null);
  }

  static Decision held(Reason reason, String detail) {
    return new Decision(Status.HELD, reason, detail, null, false, null);
  }

  static Decision held(
      Reason reason, String detail, ImageVersion version, @Nullable Instant until) {
    return new Decision(Status.HELD, reason, detail, null, false, new Waiting(version, until));
  }

  Decision withDetailPrefix(String prefix) {
    return new Decision(status, reason, prefix + detail, target, skipped, waiting);
  }

  static Decision outdated(@Nullable Content deployed, ImageVersion target) {
    String detail = Difference.inContent(deployed, target.content());
    return new Decision(Status.OUTDATED, Reason.NEW_CONTENT, detail, target, false, null);
  }

  static Decision missing(@Nullable ImageVersion target) {
    return new Decision(Status.MISSING, null, "not on this host", target, false, null);
  }

  public static Decision local(String detail) {
    return new Decision(Status.LOCAL, null, detail, null, false, null);
  }

  /**
   * A tag flaps if the registry keeps switching it between two images. A host that has the newer
   * one is then reported as held, not as current.
   */
  Decision heldIfFlapping(@Nullable String why) {
    return why != null && status == Status.CURRENT ? held(Reason.FLAPPING, why) : this;
  }

  Decision because(String more) {
    return new Decision(status, reason, detail + "; " + more, target, skipped, waiting);
  }

  Decision withoutTarget() {
    return new Decision(status, reason, detail, null, skipped, waiting);
  }

  Decision skip(String why) {
    return new Decision(status, reason, detail + "; " + why, null, true, waiting);
  }

  /** Whether the digest is the registry's, with nothing more to say. */
  public boolean isUpToDate() {
    return reason == Reason.SAME_DIGEST;
  }

  public boolean awaitsPull() {
    return (status == Status.OUTDATED || status == Status.MISSING) && !skipped;
  }
}
