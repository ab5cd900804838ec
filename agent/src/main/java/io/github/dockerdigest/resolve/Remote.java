package io.github.dockerdigest.resolve;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.auth.Keychain;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.registry.Registries;
import io.github.dockerdigest.state.ManifestCache;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One request's access to the registries.
 *
 * @param registries made when first needed
 * @param timeout for all that is asked about one image
 * @param cutoff for the whole request, where it has one
 * @param offline where true, only the cache answers
 */
public record Remote(
    Supplier<Registries> registries,
    Keychain keychain,
    ManifestCache documents,
    DigestCache answers,
    Duration timeout,
    @Nullable Deadline cutoff,
    boolean offline) {

  public Remote remembering(DigestCache earlier) {
    return new Remote(registries, keychain, documents, earlier, timeout, cutoff, offline);
  }

  public Remote until(Deadline end) {
    return new Remote(registries, keychain, documents, answers, timeout, end, offline);
  }

  public Remote fromCacheOnly() {
    return new Remote(registries, keychain, documents, answers, timeout, cutoff, true);
  }

  /** Starts the clock for one image. {@code login} replaces Docker's own credentials. */
  public RemoteImages open(Repository repository, Optional<Credentials> login) {
    return new RemoteImages(this, repository, login);
  }

  public Deadline deadline() {
    Deadline usual = Deadline.after(timeout);
    return cutoff == null ? usual : usual.orSooner(cutoff);
  }

  /** As {@code docker} does, a pull goes on without a login that cannot be read. */
  public Optional<Credentials> credentialsForEngine(
      Repository repository, Optional<Credentials> login) {
    try {
      return credentials(repository, login, deadline());
    } catch (AgentException failure) {
      LoggerFactory.getLogger(Remote.class)
          .warn("pulling {} without a login: {}", repository.familiar(), failure.getMessage());
      return Optional.empty();
    }
  }

  public Optional<Credentials> credentials(
      Repository repository, Optional<Credentials> login, Deadline deadline) {
    return login.or(() -> keychain.find(repository, deadline));
  }
}
