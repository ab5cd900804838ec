package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Repository;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;

/**
 * The source or target of a copy: a repository at its own registry, never at a mirror. A copy can
 * be of any size, so each request has its own deadline.
 */
public final class DirectRepository {
  /** Whether a registry has a manifest. */
  public enum Presence {
    PRESENT,
    ABSENT,
    /** Unknown; see {@link #isReadRefused}. */
    REFUSED
  }

  private final Endpoint endpoint;
  private final Access access;
  private final Duration timeout;
  private final RemoteRepository reader;

  /** Like {@code reader}, but for objects that are usually absent; see {@link #probe}. */
  private final RemoteRepository probingReader;

  private final Supplier<Optional<Set<String>>> tags = Lazy.of(() -> TagList.ifShort(this));

  DirectRepository(Endpoint endpoint, Access access, Duration timeout) {
    this.endpoint = endpoint;
    this.access = access;
    this.timeout = timeout;
    this.reader = RemoteRepository.withoutMirrors(new RepositoryClient(endpoint, access));
    this.probingReader =
        RemoteRepository.withoutMirrors(new RepositoryClient(endpoint, access, true));
  }

  /**
   * Whether a registry refused a read without revealing if the manifest exists. Pull policies do
   * that (412 from Harbor, 403 from Xray), and still allow pushes.
   */
  public static boolean isReadRefused(AgentException failure) {
    return failure.code() == ErrorCode.ACCESS_DENIED
        || failure.code() == ErrorCode.BLOCKED_BY_POLICY;
  }

  public Repository repository() {
    return access.repository();
  }

  public Digest digestOf(String tag) {
    return reader.head(tag, deadline()).digest();
  }

  /** Like {@link #digestOf}, but on a new connection, which may reach another replica. */
  public Digest digestOnFreshConnection(String tag) {
    return reader.headAtOrigin(tag, deadline()).digest();
  }

  /**
   * Empty if there is no such tag. If the tag may exist but cannot be read, this throws an error
   * for which {@link #isReadRefused} is true.
   */
  public Optional<Digest> find(String tag) {
    return lookUp(reader, tag, true);
  }

  /**
   * Like {@link #find}, for a tag that usually does not exist. A 404 for HEAD is not confirmed with
   * GET.
   */
  public Optional<Digest> probe(String tag) {
    return lookUp(probingReader, tag, false);
  }

  /** All tags, cached from the first call. Empty if one request does not return all of them. */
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
      // If a target wrongly reports a manifest as absent, the only cost is an unnecessary push.
      return (access.pushes() ? probingReader : reader).hasManifest(manifest, deadline())
          ? Presence.PRESENT
          : Presence.ABSENT;
    } catch (AgentException failure) {
      if (isReadRefused(failure)) {
        return Presence.REFUSED;
      }
      throw failure;
    }
  }

  public boolean hasBlob(Descriptor blob) {
    return probingReader.hasBlob(blob, deadline());
  }

  /**
   * An index of the manifests that refer to {@code subject}. Empty if the registry has no referrers
   * API.
   */
  public Optional<byte[]> referrers(Digest subject) {
    try {
      return Referrers.list(this, subject);
    } catch (AgentException failure) {
      throw failure.within("cannot list the referrers of " + repository().at(subject).familiar());
    }
  }

  /** Pushes a manifest under a tag or digest. Returns the digest that the registry reports. */
  public Optional<Digest> put(String name, String mediaType, byte[] manifest) {
    RequestBody body = RequestBody.create(manifest, MediaType.get(mediaType));
    try {
      Response response = successful(send(new Request.Builder().put(body), "manifests/" + name, 0));
      return Digest.tryParse(response.header("Docker-Content-Digest"));
    } catch (AgentException failure) {
      throw failure.within(
          "cannot push " + repository().familiar() + (name.contains(":") ? "@" : ":") + name);
    }
  }

  Duration timeout() {
    return timeout;
  }

  DirectRepository alsoReading(Repository other) {
    return new DirectRepository(endpoint, access.alsoReading(other), timeout);
  }

  HttpUrl url(String path) {
    return endpoint
        .session(deadline())
        .root()
        .newBuilder()
        .addPathSegments("v2/" + repository().path() + "/" + path)
        .build();
  }

  Response send(Request.Builder request, String path, int limit) {
    return send(request, url(path), limit);
  }

  Response send(Request.Builder request, HttpUrl url, int limit) {
    return endpoint.send(request, root -> url, limit, access, deadline());
  }

  Response successful(Response response) {
    if (!response.succeeded()) {
      throw StatusErrors.ofRegistry(response, access, deadline());
    }
    return response;
  }

  private Optional<Digest> lookUp(RemoteRepository repository, String tag, boolean expected) {
    try {
      return Optional.of(repository.head(tag, deadline()).digest());
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.NOT_FOUND) {
        return Optional.empty();
      }
      if (!isReadRefused(failure)) {
        throw failure;
      }
      // Artifactory can answer 403 for a tag that does not exist.
      boolean mayExist = expected || failure.kind() != ErrorKind.UNAUTHORIZED;
      if (tags().map(all -> all.contains(tag)).orElse(mayExist)) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  private Deadline deadline() {
    return Deadline.after(timeout);
  }
}
