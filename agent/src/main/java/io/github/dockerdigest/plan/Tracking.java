package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Reference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an observed tag relates to the tag that the user wrote. They differ once the policy key
 * {@code track} has moved workloads to a newer version, such as from {@code app:1.0} to {@code
 * app:1.1}.
 *
 * @param requested the tag that this run was asked about
 * @param declared the tag whose policy applies
 * @param moving whether the workloads still have an older tag, which this one would replace
 * @param newer the best newer tag that this run does not deploy
 * @param error why the newer tags are unknown
 */
public record Tracking(
    Reference requested,
    Reference declared,
    boolean moving,
    @Nullable PendingTag newer,
    List<String> warnings,
    @Nullable AgentException error) {

  public static Tracking of(Reference requested, Reference declared) {
    return new Tracking(requested, declared, false, null, List.of(), null);
  }

  public Tracking asMove() {
    return new Tracking(requested, declared, true, null, List.of(), null);
  }

  public Tracking withSearch(
      @Nullable PendingTag found, List<String> newWarnings, @Nullable AgentException failure) {
    return new Tracking(requested, declared, moving, found, newWarnings, failure);
  }
}
