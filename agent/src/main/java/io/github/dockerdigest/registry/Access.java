package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Repository;
import java.util.Optional;
import java.util.function.Function;

/**
 * On whose behalf a request is made, and the rights that it needs.
 *
 * @param scope as a token service takes it; several are separated by spaces
 */
record Access(
    Repository repository, String scope, Function<Deadline, Optional<Credentials>> credentials) {

  static Access pull(Repository repository, Function<Deadline, Optional<Credentials>> credentials) {
    return new Access(repository, pullScope(repository), credentials);
  }

  static Access push(Repository repository, Function<Deadline, Optional<Credentials>> credentials) {
    return new Access(repository, pullScope(repository) + ",push", credentials);
  }

  /** For mounting a blob from {@code other}. */
  Access alsoReading(Repository other) {
    return new Access(repository, scope + " " + pullScope(other), credentials);
  }

  boolean pushes() {
    return scope.contains(",push");
  }

  /**
   * A broken helper or file must not bar public images. Where the registry then refuses, {@link
   * Statuses} asks again and reports that fault.
   */
  Optional<Credentials> usableCredentials(Deadline deadline) {
    try {
      return credentials.apply(deadline);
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
