package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Repository;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;

/**
 * One side of a copy: a repository at its own registry, never at a mirror. A copy has no bound on
 * its size, so each request gets a deadline of its own.
 */
public final class DirectRepository {
  /** What a registry says of a manifest. */
  public enum Presence {
    PRESENT,
    ABSENT,
    REFUSED
  }

  private final Endpoint endpoint;
  private final Access access;
  private final Duration patience;
  private final RemoteRepository reader;
  private final RemoteRepository prober;
  private final Supplier<Optional<Set<String>>> tags = Lazy.of(() -> TagList.ifShort(this));

  DirectRepository(Endpoint endpoint, Access access, Duration patience) {
    this.endpoint = endpoint;
    this.access = access;
    this.patience = patience;
    this.reader =
        new RemoteRepository(
            access.repository(), List.of(), List.of(), () -> new Source(endpoint, access));
    this.prober =
        new RemoteRepository(
            access.repository(), List.of(), List.of(), () -> new Source(endpoint, access, true));
  }

  public Repository repository() {
    return access.repository();
  }

  public Digest digestOf(String tag) {
    return reader.head(tag, deadline()).digest();
  }

  /** The same on a new connection, which may reach another replica. */
  public Digest digestOnFreshConnection(String tag) {
    return reader.headAtOrigin(tag, deadline()).digest();
  }

  /**
   * Empty if there is no such tag.
   *
   * @throws ReadRefused if the tag may exist and cannot be read
   */
  public Optional<Digest> find(String tag) {
    return lookUp(reader, tag, true);
  }

  /** The same for a tag that usually does not exist, which one HEAD then settles. */
  public Optional<Digest> probe(String tag) {
    return lookUp(prober, tag, false);
  }

  /** All tags, as they were when first asked for. Empty if one request does not give them. */
  public Optional<Set<String>> tags() {
    return tags.get();
  }

  public byte[] manifest(Digest digest) {
    return reader.manifest(digest, deadline());
  }

  public byte[] config(Descriptor config) {
    return reader.config(config, deadline());
  }

  public Presence presenceOf(Digest manifest) {
    try {
      // A wrong "absent" from a target only costs a push.
      return (access.pushes() ? prober : reader).hasManifest(manifest, deadline())
          ? Presence.PRESENT
          : Presence.ABSENT;
    } catch (AgentException failure) {
      if (failure.getCause() instanceof ReadRefused) {
        return Presence.REFUSED;
      }
      throw failure;
    }
  }

  public boolean hasBlob(Descriptor blob) {
    return prober.hasBlob(blob, deadline());
  }

  /** An index of the manifests about {@code subject}. Empty where the registry has no such API. */
  public Optional<byte[]> referrers(Digest subject) {
    try {
      return Referrers.list(this, subject);
    } catch (AgentException failure) {
      throw failure.within("cannot list what refers to " + repository().at(subject).familiar());
    }
  }

  /** {@code name} is a tag or a digest. Gives the digest that the registry says it stored. */
  public Optional<Digest> put(String name, String mediaType, byte[] manifest) {
    RequestBody body = RequestBody.create(manifest, MediaType.get(mediaType));
    try {
      Reply reply = successful(send(new Request.Builder().put(body), "manifests/" + name, 0));
      return Digest.tryParse(reply.header("Docker-Content-Digest"));
    } catch (AgentException failure) {
      throw failure.within(
          "cannot push " + repository().familiar() + (name.contains(":") ? "@" : ":") + name);
    }
  }

  Duration patience() {
    return patience;
  }

  DirectRepository alsoReading(Repository other) {
    return new DirectRepository(endpoint, access.alsoReading(other), patience);
  }

  HttpUrl url(String path) {
    return endpoint
        .session(deadline())
        .root()
        .newBuilder()
        .addPathSegments("v2/" + repository().path() + "/" + path)
        .build();
  }

  Reply send(Request.Builder request, String path, int limit) {
    return send(request, url(path), limit);
  }

  Reply send(Request.Builder request, HttpUrl url, int limit) {
    return endpoint.send(request, root -> url, limit, access, deadline());
  }

  Reply successful(Reply reply) {
    if (!reply.succeeded()) {
      throw Statuses.ofRegistry(reply, access, deadline());
    }
    return reply;
  }

  private Optional<Digest> lookUp(RemoteRepository repository, String tag, boolean expected) {
    try {
      return Optional.of(repository.head(tag, deadline()).digest());
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.NOT_FOUND) {
        return Optional.empty();
      }
      if (!(failure.getCause() instanceof ReadRefused)) {
        throw failure;
      }
      // Artifactory can answer 403 for a tag that does not exist.
      boolean mayExist = expected || failure.kind() != ErrorKind.UNAUTHORIZED;
      if (tags().map(all -> all.contains(tag)).orElse(mayExist)) {
        throw new ReadRefused(failure);
      }
      return Optional.empty();
    }
  }

  private Deadline deadline() {
    return Deadline.after(patience);
  }
}
