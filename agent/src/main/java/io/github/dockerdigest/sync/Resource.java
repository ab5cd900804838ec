package io.github.dockerdigest.sync;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.workload.Selection;
import java.util.Optional;

/**
 * One {@code docker_image_digest} resource.
 *
 * @param failOnError whether a registry's failure fails it even where the image is there
 * @param noop whether Puppet will only report what it would do
 */
public record Resource(
    Reference image,
    Declared declared,
    Optional<Credentials> login,
    boolean failOnError,
    boolean noop) {

  Goal goal(Host host) {
    return new Goal(
        image,
        Goal.Origin.PUPPET,
        declared.ensure(),
        declared.localTags(),
        new Selection(declared.containers(), declared.services()),
        host.options().policy().boundBy(declared),
        login,
        declared);
  }

  boolean isAbsent() {
    return declared.ensure().is(Ensure.State.ABSENT);
  }
}
