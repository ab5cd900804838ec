package io.github.dockerdigest.resolve;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import java.util.Map;
import java.util.Optional;

/**
 * The registry credentials of one request. They are kept apart from specs and plans, which are
 * stored and printed.
 *
 * @param own credentials from Puppet resources, which replace Docker's
 */
public record Logins(Remote remote, Map<Reference, Credentials> own) {

  public Optional<Credentials> ownFor(Reference image) {
    return Optional.ofNullable(own.get(image));
  }

  /** The credentials that the engine pulls with. */
  public Optional<Credentials> forEngine(Repository repository) {
    return remote.credentialsForEngine(
        repository,
        own.keySet().stream()
            .filter(image -> image.repository().equals(repository))
            .findFirst()
            .map(own::get));
  }
}
