package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Repository;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one repository from the first mirror that succeeds, or else from its registry. */
public final class RemoteRepository {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteRepository.class);

  private final Repository repository;
  private final List<RepositoryClient> tagMirrors;
  private final List<RepositoryClient> digestMirrors;
  private final Supplier<RepositoryClient> registry;

  /** Mirrors that timed out. Waiting for them again would use up the deadline. */
  private final Set<Endpoint> timedOut = ConcurrentHashMap.newKeySet();

  RemoteRepository(
      Repository repository,
      List<RepositoryClient> tagMirrors,
      List<RepositoryClient> digestMirrors,
      Supplier<RepositoryClient> registry) {
    this.repository = repository;
    this.tagMirrors = tagMirrors;
    this.digestMirrors = digestMirrors;
    this.registry = registry;
  }

  static RemoteRepository withoutMirrors(RepositoryClient client) {
    return new RemoteRepository(client.access().repository(), List.of(), List.of(), () -> client);
  }

  /** Costs one HEAD request if the registry returns {@code Docker-Content-Digest}. */
  public Head head(String tag, Deadline deadline) {
    return send(
        tagMirrors,
        "look up " + repository.familiar() + ":" + tag,
        deadline,
        (client, limit) -> client.head(tag, limit));
  }

  /** Bypasses the mirrors, and uses a new connection. */
  public Head headAtOrigin(String tag, Deadline deadline) {
    try {
      return registry.get().headOnFreshConnection(tag, deadline);
    } catch (AgentException failure) {
      throw failure.within("cannot confirm " + repository.familiar() + ":" + tag);
    }
  }

  /**
   * All tags that are {@code wanted}. A mirror may list only what it has cached, so it is asked
   * only if this host cannot reach the registry.
   */
  public List<String> tags(Predicate<String> wanted, Deadline deadline) {
    String action = "list the tags of " + repository.familiar();
    Deadline first =
        tagMirrors.isEmpty() ? deadline : Deadline.after(deadline.remaining().dividedBy(2));
    try {
      return send(List.of(), action, first, (client, limit) -> client.tags(wanted, limit));
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.UNREACHABLE || failure.kind() == ErrorKind.TIMEOUT) {
        for (RepositoryClient mirror : tagMirrors) {
          try {
            return mirror.tags(wanted, deadline);
          } catch (AgentException also) {
            LOG.debug("skipping the mirror {}: {}", mirror.endpoint().name(), also.getMessage());
          }
        }
      }
      throw failure;
    }
  }

  /**
   * Asks each mirror, and then the registry, until one has a result. A mirror may lack a signature
   * that was attached to an image later, so only the registry's empty result is final.
   */
  public <T> Optional<T> search(
      String action,
      Deadline deadline,
      BiFunction<DirectRepository, Deadline, Optional<T>> search) {
    return send(
        tagMirrors,
        action,
        deadline,
        (client, limit) -> {
          Optional<T> found =
              search.apply(
                  new DirectRepository(client.endpoint(), client.access(), limit.remaining()),
                  limit);
          if (found.isEmpty() && tagMirrors.contains(client)) {
            throw new AgentException(ErrorCode.NOT_FOUND, "it has none");
          }
          return found;
        });
  }

  public byte[] manifest(Digest digest, Deadline deadline) {
    return send(
        "fetch " + name("manifest", digest),
        deadline,
        (client, limit) -> client.manifest(digest, limit));
  }

  public byte[] config(Descriptor config, Deadline deadline) {
    Digest digest = config.digest();
    return send(
        "fetch " + name("config", digest),
        deadline,
        (client, limit) -> client.config(digest, limit));
  }

  public boolean hasManifest(Digest digest, Deadline deadline) {
    return has(
        name("manifest", digest),
        deadline,
        (client, limit) -> client.requireManifest(digest, limit));
  }

  public boolean hasBlob(Descriptor blob, Deadline deadline) {
    Digest digest = blob.digest();
    return has(
        name("blob", digest), deadline, (client, limit) -> client.requireBlob(digest, limit));
  }

  private boolean has(
      String what, Deadline deadline, BiConsumer<RepositoryClient, Deadline> require) {
    try {
      return send(
          "look for " + what,
          deadline,
          (client, limit) -> {
            require.accept(client, limit);
            return true;
          });
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.NOT_FOUND) {
        return false;
      }
      throw failure;
    }
  }

  private <T> T send(
      String action, Deadline deadline, BiFunction<RepositoryClient, Deadline, T> call) {
    return send(digestMirrors, action, deadline, call);
  }

  private <T> T send(
      List<RepositoryClient> mirrors,
      String action,
      Deadline deadline,
      BiFunction<RepositoryClient, Deadline, T> call) {
    StringBuilder mirrorErrors = new StringBuilder();
    for (RepositoryClient mirror : mirrors) {
      if (timedOut.contains(mirror.endpoint())) {
        continue;
      }
      try {
        // With only half of the time, a stalled mirror cannot use up the deadline.
        return call.apply(mirror, Deadline.after(deadline.remaining().dividedBy(2)));
      } catch (AgentException failure) {
        LOG.debug("skipping the mirror {}: {}", mirror.endpoint().name(), failure.getMessage());
        mirrorErrors.append(
            " (the mirror %s failed too: %s)".formatted(mirror.endpoint().name(), failure.kind()));
        if (failure.kind() == ErrorKind.TIMEOUT) {
          timedOut.add(mirror.endpoint());
        }
      }
    }
    try {
      return call.apply(registry.get(), deadline);
    } catch (AgentException failure) {
      timedOut.clear();
      throw new AgentException(
          failure.code(), "cannot " + action + ": " + failure.getMessage() + mirrorErrors, failure);
    }
  }

  private String name(String kind, Digest digest) {
    return "the " + kind + " " + digest.abbreviated() + " of " + repository.familiar();
  }
}
