package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Repository;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one repository, from the first of its mirrors that can answer or else its registry. */
public final class RemoteRepository {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteRepository.class);

  private final Repository repository;
  private final List<Source> tagMirrors;
  private final List<Source> digestMirrors;
  private final Supplier<Source> registry;

  /** Mirrors that gave no answer. Waiting for one again would use up the deadline. */
  private final Set<Endpoint> silent = ConcurrentHashMap.newKeySet();

  RemoteRepository(
      Repository repository,
      List<Source> tagMirrors,
      List<Source> digestMirrors,
      Supplier<Source> registry) {
    this.repository = repository;
    this.tagMirrors = tagMirrors;
    this.digestMirrors = digestMirrors;
    this.registry = registry;
  }

  /** One HEAD request, wherever the registry names the digest in its answer. */
  public Head head(String tag, Deadline deadline) {
    return ask(
        tagMirrors,
        "look up " + repository.familiar() + ":" + tag,
        deadline,
        (source, time) -> source.head(tag, time));
  }

  /** Asks the registry itself, never a mirror, on a connection of its own. */
  public Head headAtOrigin(String tag, Deadline deadline) {
    try {
      return registry.get().headOnFreshConnection(tag, deadline);
    } catch (AgentException failure) {
      throw failure.within("cannot confirm " + repository.familiar() + ":" + tag);
    }
  }

  public byte[] manifest(Digest digest, Deadline deadline) {
    return ask(
        "fetch " + name("manifest", digest),
        deadline,
        (source, time) -> source.manifest(digest, time));
  }

  public byte[] config(Descriptor config, Deadline deadline) {
    Digest digest = config.digest();
    return ask(
        "fetch " + name("config", digest), deadline, (source, time) -> source.config(digest, time));
  }

  public boolean hasManifest(Digest digest, Deadline deadline) {
    return has(
        name("manifest", digest), deadline, (source, time) -> source.requireManifest(digest, time));
  }

  public boolean hasBlob(Descriptor blob, Deadline deadline) {
    Digest digest = blob.digest();
    return has(name("blob", digest), deadline, (source, time) -> source.requireBlob(digest, time));
  }

  private boolean has(String what, Deadline deadline, BiConsumer<Source, Deadline> require) {
    try {
      return ask(
          "look for " + what,
          deadline,
          (source, time) -> {
            require.accept(source, time);
            return true;
          });
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.NOT_FOUND) {
        return false;
      }
      throw failure;
    }
  }

  private <T> T ask(String action, Deadline deadline, BiFunction<Source, Deadline, T> question) {
    return ask(digestMirrors, action, deadline, question);
  }

  private <T> T ask(
      List<Source> mirrors,
      String action,
      Deadline deadline,
      BiFunction<Source, Deadline, T> question) {
    StringBuilder passedOver = new StringBuilder();
    for (Source mirror : mirrors) {
      if (silent.contains(mirror.endpoint())) {
        continue;
      }
      try {
        return question.apply(mirror, Deadline.after(deadline.remaining().dividedBy(2)));
      } catch (AgentException failure) {
        LOG.debug("passing over the mirror {}: {}", mirror.endpoint().name(), failure.getMessage());
        passedOver.append(
            " (the mirror %s failed too: %s)".formatted(mirror.endpoint().name(), failure.kind()));
        if (failure.kind() == ErrorKind.TIMEOUT) {
          silent.add(mirror.endpoint());
        }
      }
    }
    try {
      return question.apply(registry.get(), deadline);
    } catch (AgentException failure) {
      silent.clear();
      throw new AgentException(
          failure.kind(), "cannot " + action + ": " + failure.getMessage() + passedOver, failure);
    }
  }

  private String name(String kind, Digest digest) {
    return "the " + kind + " " + digest.abbreviated() + " of " + repository.familiar();
  }
}
