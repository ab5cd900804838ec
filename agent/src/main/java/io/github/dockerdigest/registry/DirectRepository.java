package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Repository;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;

/**
 * One side of a copy: a repository at its own registry, never at a mirror. A copy has no bound on
 * its size, so each request gets a deadline of its own.
 */
public final class DirectRepository {
  private final Endpoint endpoint;
  private final Access access;
  private final Duration patience;
  private final RemoteRepository reader;

  DirectRepository(Endpoint endpoint, Access access, Duration patience) {
    this.endpoint = endpoint;
    this.access = access;
    this.patience = patience;
    this.reader =
        new RemoteRepository(access.repository(), List.of(), () -> new Source(endpoint, access));
  }

  public Repository repository() {
    return access.repository();
  }

  public Digest digestOf(String tag) {
    return reader.head(tag, deadline()).digest();
  }

  /** Empty where there is no such tag. */
  public Optional<Digest> find(String tag) {
    try {
      return Optional.of(digestOf(tag));
    } catch (Failure failure) {
      if (failure.kind() == ErrorKind.NOT_FOUND) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  public byte[] manifest(Digest digest) {
    return reader.manifest(digest, deadline());
  }

  public byte[] config(Descriptor config) {
    return reader.config(config, deadline());
  }

  public boolean hasManifest(Digest digest) {
    return reader.hasManifest(digest, deadline());
  }

  public boolean hasBlob(Descriptor blob) {
    return reader.hasBlob(blob, deadline());
  }

  /** An index of the manifests about {@code subject}. Empty where the registry has no such API. */
  public Optional<byte[]> referrers(Digest subject) {
    try {
      return Referrers.list(this, subject);
    } catch (Failure failure) {
      throw failure.within("cannot list what refers to " + repository().at(subject).familiar());
    }
  }

  /** {@code name} is a tag or a digest. */
  public void put(String name, String mediaType, byte[] manifest) {
    RequestBody body = RequestBody.create(manifest, MediaType.get(mediaType));
    try {
      successful(send(new Request.Builder().put(body), "manifests/" + name, 0));
    } catch (Failure failure) {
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

  private Deadline deadline() {
    return Deadline.after(patience);
  }
}
