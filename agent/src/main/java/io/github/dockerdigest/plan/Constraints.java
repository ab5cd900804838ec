package io.github.dockerdigest.plan;

import io.github.dockerdigest.spec.Intervention;
import org.jspecify.annotations.Nullable;

/**
 * What can hold an image back, or let it out, besides its own policy and record.
 *
 * @param imposed a hold by another image of its release
 * @param restores whether the declared digest has run here before, so that deploying it is a
 *     rollback
 * @param controls those that apply to the image
 */
public record Constraints(
    @Nullable Decision imposed,
    Signatures signatures,
    boolean restores,
    ManualControls controls,
    Intervention intervention) {

  public static Constraints of(ManualControls controls, Intervention intervention) {
    return new Constraints(null, Signatures.NOT_REQUIRED, false, controls, intervention);
  }

  Constraints imposing(Decision hold) {
    return new Constraints(hold, signatures, restores, controls, intervention);
  }

  public Constraints with(Signatures checked) {
    return new Constraints(imposed, checked, restores, controls, intervention);
  }

  public Constraints restoring(boolean ranBefore) {
    return new Constraints(imposed, signatures, ranBefore, controls, intervention);
  }
}
