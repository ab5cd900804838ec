package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Deadline;
import java.util.Optional;

/** Looks up a repository's credentials. It is called only if the registry requires them. */
public interface CredentialProvider {
  Optional<Credentials> find(Deadline deadline);
}
