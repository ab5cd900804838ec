package io.github.dockerdigest.plan;

import io.github.dockerdigest.spec.Intervention;
import org.jspecify.annotations.Nullable;

/**
 * The inputs to {@link Holds} that come from neither the image's policy nor its stored record.
 *
 * @param groupHold set if the image must wait for another image of its {@link Release}
 * @param declaredRanBefore whether the digest in Puppet's {@code ensure} has run on this host
 *     before, so that deploying it is a rollback
 * @param controls the freezes and approvals that apply to the image
 * @param intervention the options of the operator's command, such as {@code --now}
 */
public record Constraints(
    @Nullable Decision groupHold,
    Signatures signatures,
    boolean declaredRanBefore,
    ManualControls controls,
    Intervention intervention) {

  public static Constraints of(ManualControls controls, Intervention intervention) {
    return new Constraints(null, Signatures.NOT_REQUIRED, false, controls, intervention);
  }

  Constraints withGroupHold(Decision hold) {
    return new Constraints(hold, signatures, declaredRanBefore, controls, intervention);
  }

  public Constraints with(Signatures checked) {
    return new Constraints(groupHold, checked, declaredRanBefore, controls, intervention);
  }

  public Constraints restoring(boolean ranBefore) {
    return new Constraints(groupHold, signatures, ranBefore, controls, intervention);
  }
}
