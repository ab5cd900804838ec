package io.github.dockerdigest.plan;

import org.jspecify.annotations.Nullable;

/**
 * What can hold an image back besides its own policy and record.
 *
 * @param imposed a hold by another image of its release
 * @param restores whether the declared digest has run here before, so that deploying it is a
 *     rollback
 */
public record Constraints(@Nullable Decision imposed, Signatures signatures, boolean restores) {
  public static final Constraints NONE = new Constraints(null, Signatures.NOT_REQUIRED, false);

  Constraints imposing(Decision hold) {
    return new Constraints(hold, signatures, restores);
  }

  public Constraints with(Signatures checked) {
    return new Constraints(imposed, checked, restores);
  }
}
