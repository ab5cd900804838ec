package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Manifest;
import io.github.dockerdigest.image.MediaTypes;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import okhttp3.Request;

/**
 * A repository at one endpoint: the requests of the distribution API, and their checks.
 *
 * @param probing whether it is asked for things that are usually absent, such as signatures
 */
record Source(Endpoint endpoint, Access access, boolean probing) {
  /** What containerd accepts, which is a little over the 4 MiB of the specification. */
  private static final int DOCUMENT_LIMIT = 4_393_216;

  private static final String ACCEPT = String.join(", ", MediaTypes.MANIFESTS);

  /** Servers that refuse only the method, and refusals whose reason is in the body. */
  private static final Set<Integer> ASK_WITH_GET = Set.of(400, 403, 405, 412, 501);

  private static final int NOT_FOUND = 404;

  /** The answer to a range of an empty blob. */
  private static final int RANGE_NOT_SATISFIABLE = 416;

  Source(Endpoint endpoint, Access access) {
    this(endpoint, access, false);
  }

  Head head(String tag, Deadline deadline) {
    return head(tag, Source::manifestRequest, deadline);
  }

  Head headOnFreshConnection(String tag, Deadline deadline) {
    return head(tag, () -> FreshConnection.mark(manifestRequest()), deadline);
  }

  private Head head(String tag, Supplier<Request.Builder> request, Deadline deadline) {
    Reply head = send(request.get().head(), "manifests/" + tag, 0, deadline);
    if (!needsGet(head)) {
      Optional<Digest> digest = claimedDigest(successful(head, deadline));
      boolean schema1 = head.header("Content-Type").contains("manifest.v1+prettyjws");
      if (digest.isPresent() && !head.isWebPage() && !schema1) {
        return new Head(digest.get(), Optional.empty(), endpoint.name());
      }
    }
    Reply reply = get(request.get(), "manifests/" + tag, deadline);
    noteFoundAfter(head);
    byte[] body = reply.body().toByteArray();
    if (reply.isWebPage() && !reply.json().isObject()) {
      throw Statuses.webPage(reply);
    }
    Manifest.parse(body);
    Digest digest = claimedDigest(reply).orElseGet(() -> Digest.of(body));
    return new Head(digest, Optional.of(verified(reply, digest)), endpoint.name());
  }

  byte[] manifest(Digest digest, Deadline deadline) {
    return verified(get(manifestRequest(), "manifests/" + digest, deadline), digest);
  }

  byte[] config(Digest digest, Deadline deadline) {
    return verified(get(blobRequest(), "blobs/" + digest, deadline), digest);
  }

  void requireManifest(Digest digest, Deadline deadline) {
    require(manifestRequest(), "manifests/" + digest, deadline);
  }

  void requireBlob(Digest digest, Deadline deadline) {
    require(blobRequest(), "blobs/" + digest, deadline);
  }

  /** ECR Public answers HEAD on a blob with 401, and signed storage with 403, where GET works. */
  private void require(Request.Builder request, String path, Deadline deadline) {
    Reply head = send(request.head(), path, 0, deadline);
    Reply reply =
        needsGet(head) || head.status() == 401
            ? send(request.get().header("Range", "bytes=0-0"), path, 0, deadline)
            : head;
    if (reply.status() != RANGE_NOT_SATISFIABLE && successful(reply, deadline).isWebPage()) {
      throw Statuses.webPage(reply);
    }
    noteFoundAfter(head);
  }

  /**
   * A cache such as Harbor's fetches on GET only, and answers HEAD with 404 until then. Docker Hub
   * is no cache, and has a quota for GET.
   */
  private boolean needsGet(Reply head) {
    return head.status() == NOT_FOUND
        ? !access.repository().onDockerHub() && (!probing || endpoint.headIsUnreliable())
        : ASK_WITH_GET.contains(head.status());
  }

  private void noteFoundAfter(Reply head) {
    if (head.status() == NOT_FOUND) {
      endpoint.markHeadUnreliable();
    }
  }

  private Reply get(Request.Builder request, String path, Deadline deadline) {
    return successful(send(request, path, DOCUMENT_LIMIT, deadline), deadline);
  }

  private Reply send(Request.Builder request, String path, int limit, Deadline deadline) {
    return endpoint.send(request, access.repository().path() + "/" + path, limit, access, deadline);
  }

  private Reply successful(Reply reply, Deadline deadline) {
    if (!reply.succeeded()) {
      throw Statuses.ofRegistry(reply, access, deadline);
    }
    return reply;
  }

  private static byte[] verified(Reply reply, Digest digest) {
    byte[] body = reply.body().toByteArray();
    if (digest.matches(body)) {
      return body;
    }
    throw reply.isWebPage()
        ? Statuses.webPage(reply)
        : new AgentException(
            ErrorKind.BAD_RESPONSE,
            "what %s sent does not match its digest; push the image again, and check any cache in between"
                .formatted(reply.host()));
  }

  private static Optional<Digest> claimedDigest(Reply reply) {
    return Digest.tryParse(reply.header("Docker-Content-Digest"));
  }

  static Request.Builder blobRequest() {
    return PlainHttp.allow(new Request.Builder());
  }

  private static Request.Builder manifestRequest() {
    return new Request.Builder().header("Accept", ACCEPT);
  }
}
