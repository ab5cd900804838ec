package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Repository;
import okhttp3.HttpUrl;

/**
 * A server that the engine pulls a repository from.
 *
 * @param address what comes before {@code /v2/}
 * @param repository its name there
 */
record Location(HttpUrl address, Repository repository, Serves serves, HostOptions options) {
  /** What a mirror may be asked. An answer for a tag must be trusted; a digest can be verified. */
  enum Serves {
    ALL,
    DIGESTS,
    TAGS
  }

  /** Where a repository is by its name alone. */
  static Location of(Repository repository) {
    String host = repository.host();
    HttpUrl address = HttpUrl.parse("https://" + (repository.onDockerHub() ? Hosts.HUB_API : host));
    if (address == null) {
      throw new AgentException(
          ErrorKind.INVALID_REFERENCE, host + " is not a valid address; a port is from 1 to 65535");
    }
    return new Location(address, repository, Serves.ALL, HostOptions.NONE);
  }

  Location with(Serves what, HostOptions how) {
    return new Location(address, repository, what, how);
  }
}
