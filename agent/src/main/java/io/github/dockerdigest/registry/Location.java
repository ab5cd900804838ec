package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Repository;
import okhttp3.HttpUrl;

/**
 * A server that the engine pulls a repository from.
 *
 * @param address the URL before {@code /v2/}
 * @param repository the repository's name on that server
 */
record Location(HttpUrl address, Repository repository, Serves serves, HostOptions options) {
  /**
   * The kinds of lookup that a mirror is used for. They are configured separately, because a
   * mirror's answer for a tag must be taken on trust, while content by digest can be verified.
   */
  enum Serves {
    ALL,
    DIGESTS,
    TAGS
  }

  Location(HttpUrl address, Repository repository) {
    this(address, repository, Serves.ALL, HostOptions.NONE);
  }

  /** The default location, derived from the repository's name. */
  static Location of(Repository repository) {
    String host = repository.host();
    HttpUrl address = HttpUrl.parse("https://" + (repository.onDockerHub() ? Hosts.HUB_API : host));
    if (address == null) {
      throw new AgentException(
          ErrorCode.INVALID_REFERENCE, host + " is not a valid address; a port is from 1 to 65535");
    }
    return new Location(address, repository);
  }

  Location with(Serves newServes, HostOptions newOptions) {
    return new Location(address, repository, newServes, newOptions);
  }
}
