package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import org.jspecify.annotations.Nullable;

/**
 * What is to become of one tag or service.
 *
 * @param detail why, for people
 * @param target what to move to; null where nothing is to move
 * @param spared whether it is left as it is for good, whatever its status
 */
public record Decision(
    Status status,
    @Nullable Reason reason,
    String detail,
    @Nullable ImageVersion target,
    boolean spared) {

  private Decision(
      Status status, @Nullable Reason reason, String detail, @Nullable ImageVersion target) {
    this(status, reason, detail, target, false);
  }

  public static Decision current(Reason reason, String detail) {
    return new Decision(Status.CURRENT, reason, detail, null);
  }

  public static Decision held(Reason reason, String detail) {
    return new Decision(Status.HELD, reason, detail, null);
  }

  public static Decision outdated(@Nullable Content have, ImageVersion target) {
    return new Decision(
        Status.OUTDATED, Reason.NEW_CONTENT, Difference.inContent(have, target.content()), target);
  }

  public static Decision missing(@Nullable ImageVersion target) {
    return new Decision(Status.MISSING, null, "not on this host", target);
  }

  public static Decision local(String detail) {
    return new Decision(Status.LOCAL, null, detail, null);
  }

  public static Decision unknown() {
    return new Decision(Status.UNKNOWN, null, "", null);
  }

  /** A follower that has the newer content of a flapping tag is held on it. */
  public Decision ifFlapping(@Nullable String why) {
    return why != null && status == Status.CURRENT ? held(Reason.FLAPPING, why) : this;
  }

  public Decision withoutTarget() {
    return new Decision(status, reason, detail, null, spared);
  }

  /** The same status, with nothing to be done about it. */
  public Decision leftAlone(String why) {
    return new Decision(status, reason, detail + "; " + why, null, true);
  }

  public boolean awaitsPull() {
    return (status == Status.OUTDATED || status == Status.MISSING) && !spared;
  }
}
