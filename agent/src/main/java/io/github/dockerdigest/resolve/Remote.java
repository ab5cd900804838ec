package io.github.dockerdigest.resolve;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.auth.Keychain;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.registry.CredentialProvider;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.registry.Registries;
import io.github.dockerdigest.state.ManifestCache;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What one command, or one request from Puppet, needs to reach registries: clients, credentials,
 * caches and time limits.
 *
 * @param registries created when first needed
 * @param timeout for all HTTP requests about one image
 * @param cutoff the deadline for all images together, if there is one
 * @param offline whether to use only the cache
 */
public record Remote(
    Supplier<Registries> registries,
    Keychain keychain,
    ManifestCache manifests,
    DigestCache digests,
    RecentTags recentTags,
    Duration timeout,
    @Nullable Deadline cutoff,
    boolean offline) {

  public Remote until(Deadline end) {
    return new Remote(registries, keychain, manifests, digests, recentTags, timeout, end, offline);
  }

  public Remote fromCacheOnly() {
    return new Remote(registries, keychain, manifests, digests, recentTags, timeout, cutoff, true);
  }

  public Deadline deadline() {
    Deadline imageDeadline = Deadline.after(timeout);
    return cutoff == null ? imageDeadline : imageDeadline.orSooner(cutoff);
  }

  /** The source of a copy. {@code login} replaces Docker's own credentials. */
  public DirectRepository toRead(Repository repository, Optional<Credentials> login) {
    return registries.get().toRead(repository, credentials(repository, login), timeout);
  }

  /** The target of a copy. */
  public DirectRepository toWrite(Repository repository, Optional<Credentials> login) {
    return registries.get().toWrite(repository, credentials(repository, login), timeout);
  }

  /** Like {@code docker pull}, this continues without credentials that cannot be read. */
  public Optional<Credentials> credentialsForEngine(
      Repository repository, Optional<Credentials> login) {
    try {
      return credentials(repository, login).find(deadline());
    } catch (AgentException failure) {
      LoggerFactory.getLogger(Remote.class)
          .warn("pulling {} without a login: {}", repository.familiar(), failure.getMessage());
      return Optional.empty();
    }
  }

  CredentialProvider credentials(Repository repository, Optional<Credentials> login) {
    return deadline -> login.or(() -> keychain.find(repository, deadline));
  }
}
