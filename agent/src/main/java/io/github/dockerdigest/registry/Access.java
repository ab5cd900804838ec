package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Repository;
import java.util.Optional;
import java.util.function.Function;

/** On whose behalf a request is made, and the rights that it needs. */
record Access(
    Repository repository, String actions, Function<Deadline, Optional<Credentials>> credentials) {

  static Access pull(Repository repository, Function<Deadline, Optional<Credentials>> credentials) {
    return new Access(repository, "pull", credentials);
  }

  String scope() {
    return "repository:" + repository.path() + ":" + actions;
  }
}
