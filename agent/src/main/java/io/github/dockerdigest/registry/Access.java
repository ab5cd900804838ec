package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Repository;
import java.util.Optional;

/**
 * The credentials for a request, and the permissions that it needs.
 *
 * @param scope one or more token scopes, separated by spaces. See
 *     https://distribution.github.io/distribution/spec/auth/scope/
 */
record Access(Repository repository, String scope, CredentialProvider credentials) {

  static Access pull(Repository repository, CredentialProvider credentials) {
    return new Access(repository, pullScope(repository), credentials);
  }

  static Access push(Repository repository, CredentialProvider credentials) {
    return new Access(repository, pullScope(repository) + ",push", credentials);
  }

  /** Adds the pull scope of {@code other}, to mount a blob from it. */
  Access alsoReading(Repository other) {
    return new Access(repository, scope + " " + pullScope(other), credentials);
  }

  boolean pushes() {
    return scope.contains(",push");
  }

  /**
   * A broken credential helper or file must not block public images. If the registry then rejects
   * the request, {@link StatusErrors} looks up the credentials again and reports that error.
   */
  Optional<Credentials> usableCredentials(Deadline deadline) {
    try {
      return credentials.find(deadline);
    } catch (AgentException failure) {
      if (deadline.passed()) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  private static String pullScope(Repository repository) {
    return "repository:" + repository.path() + ":pull";
  }
}
