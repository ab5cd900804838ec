package io.github.dockerdigest.verify;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.spec.VerifyRules;
import io.github.dockerdigest.state.State;
import java.util.Optional;

/**
 * The entry point for checking image signatures against the rules in the setting {@code verify}.
 */
public record Verifier(VerifyRules rules, State state, Environment environment) {
  /** Empty if the repository needs no signature. Each result reads the key files again. */
  public Optional<RepositorySignatures> open(Repository repository) {
    rules
        .nearlyCovering(repository)
        .ifPresent(
            rule ->
                state.warn(
                    "verify: %s does not match %s, which therefore needs no signature; correct the pattern, or add `%2$s: none`"
                        .formatted(rule.pattern(), repository.familiar())));
    return rules
        .covering(repository)
        .map(rule -> new RepositorySignatures(repository, rule, state, environment));
  }
}
