package io.github.dockerdigest.resolve;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import java.util.Map;
import java.util.Optional;

/**
 * The registry credentials of one request. They are kept apart from an image's desired state and
 * its update plan, as those are stored and printed.
 *
 * @param fromPuppet credentials from Puppet resources, which replace Docker's
 */
public record Logins(Remote remote, Map<Reference, Credentials> fromPuppet) {

  public Optional<Credentials> puppetLoginFor(Reference image) {
    return Optional.ofNullable(fromPuppet.get(image));
  }

  /** The credentials that the engine pulls with. */
  public Optional<Credentials> forEngine(Repository repository) {
    return remote.credentialsForEngine(
        repository,
        fromPuppet.keySet().stream()
            .filter(image -> image.repository().equals(repository))
            .findFirst()
            .map(fromPuppet::get));
  }
}
