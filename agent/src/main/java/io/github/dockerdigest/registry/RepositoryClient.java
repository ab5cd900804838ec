package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Manifest;
import io.github.dockerdigest.image.MediaTypes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import okhttp3.Request;

/**
 * Sends and validates the read requests for a repository at one endpoint. See
 * https://github.com/opencontainers/distribution-spec/blob/main/spec.md#pull
 *
 * @param probing whether the requested objects are usually absent, as signatures are. A 404 for
 *     HEAD is then not checked again with GET, unless the server is known to need that
 */
record RepositoryClient(Endpoint endpoint, Access access, boolean probing) {
  /** containerd's limit, which is a little over the 4 MiB of the specification. */
  private static final int SIZE_LIMIT = 4_393_216;

  private static final String ACCEPT = String.join(", ", MediaTypes.MANIFESTS);

  /**
   * After these statuses GET is tried: the server may only reject HEAD, or explain the error in a
   * body.
   */
  private static final Set<Integer> RETRY_WITH_GET = Set.of(400, 403, 405, 412, 501);

  private static final int NOT_FOUND = 404;

  /** The response to a range request for an empty blob. */
  private static final int RANGE_NOT_SATISFIABLE = 416;

  RepositoryClient(Endpoint endpoint, Access access) {
    this(endpoint, access, false);
  }

  Head head(String tag, Deadline deadline) {
    return head(tag, RepositoryClient::manifestRequest, deadline);
  }

  Head headOnFreshConnection(String tag, Deadline deadline) {
    return head(tag, () -> FreshConnection.mark(manifestRequest()), deadline);
  }

  private Head head(String tag, Supplier<Request.Builder> request, Deadline deadline) {
    Response head = send(request.get().head(), "manifests/" + tag, 0, deadline);
    if (!needsGet(head)) {
      Optional<Digest> digest = claimedDigest(successful(head, deadline));
      boolean schema1 = head.header("Content-Type").contains("manifest.v1+prettyjws");
      if (digest.isPresent() && !head.isWebPage() && !schema1) {
        return new Head(digest.get(), Optional.empty(), endpoint.name());
      }
    }
    Response response = get(request.get(), "manifests/" + tag, deadline);
    noteFoundAfter(head);
    byte[] body = response.body().toByteArray();
    if (response.isWebPage() && !response.json().isObject()) {
      throw StatusErrors.webPage(response);
    }
    Manifest.parse(body);
    Digest digest = claimedDigest(response).orElseGet(() -> Digest.of(body));
    return new Head(digest, Optional.of(verified(response, digest)), endpoint.name());
  }

  byte[] manifest(Digest digest, Deadline deadline) {
    return verified(get(manifestRequest(), "manifests/" + digest, deadline), digest);
  }

  byte[] config(Digest digest, Deadline deadline) {
    return verified(get(blobRequest(), "blobs/" + digest, deadline), digest);
  }

  List<String> tags(Predicate<String> wanted, Deadline deadline) {
    String path = access.repository().path() + "/tags/list";
    Function<String, Response> page =
        query ->
            endpoint.send(
                new Request.Builder(),
                root -> endpoint.locate(root, path, query),
                TagPages.PAGE_LIMIT,
                access,
                deadline);
    return new TagPages(page.andThen(response -> successful(response, deadline)), wanted).read();
  }

  void requireManifest(Digest digest, Deadline deadline) {
    require(manifestRequest(), "manifests/" + digest, deadline);
  }

  void requireBlob(Digest digest, Deadline deadline) {
    require(blobRequest(), "blobs/" + digest, deadline);
  }

  /**
   * ECR Public returns 401 for HEAD on a blob, and signed storage URLs return 403, although GET
   * works.
   */
  private void require(Request.Builder request, String path, Deadline deadline) {
    Response head = send(request.head(), path, 0, deadline);
    Response response =
        needsGet(head) || head.status() == 401
            ? send(request.get().header("Range", "bytes=0-0"), path, 0, deadline)
            : head;
    if (response.status() != RANGE_NOT_SATISFIABLE && successful(response, deadline).isWebPage()) {
      throw StatusErrors.webPage(response);
    }
    noteFoundAfter(head);
  }

  /**
   * A cache such as Harbor's fetches only on GET, and returns 404 for HEAD until then. Docker Hub
   * is not a cache, and counts each GET against its quota.
   */
  private boolean needsGet(Response head) {
    return head.status() == NOT_FOUND
        ? !access.repository().onDockerHub() && (!probing || endpoint.headIsUnreliable())
        : RETRY_WITH_GET.contains(head.status());
  }

  private void noteFoundAfter(Response head) {
    if (head.status() == NOT_FOUND) {
      endpoint.markHeadUnreliable();
    }
  }

  private Response get(Request.Builder request, String path, Deadline deadline) {
    return successful(send(request, path, SIZE_LIMIT, deadline), deadline);
  }

  private Response send(Request.Builder request, String path, int limit, Deadline deadline) {
    return endpoint.send(request, access.repository().path() + "/" + path, limit, access, deadline);
  }

  private Response successful(Response response, Deadline deadline) {
    if (!response.succeeded()) {
      throw StatusErrors.ofRegistry(response, access, deadline);
    }
    return response;
  }

  private static byte[] verified(Response response, Digest digest) {
    byte[] body = response.body().toByteArray();
    if (digest.matches(body)) {
      return body;
    }
    throw response.isWebPage()
        ? StatusErrors.webPage(response)
        : new AgentException(
            ErrorCode.DIGEST_MISMATCH,
            "the data that %s sent does not match its digest; push the image again, and check any cache in between"
                .formatted(response.host()));
  }

  private static Optional<Digest> claimedDigest(Response response) {
    return Digest.tryParse(response.header("Docker-Content-Digest"));
  }

  static Request.Builder blobRequest() {
    return PlainHttp.allow(new Request.Builder());
  }

  private static Request.Builder manifestRequest() {
    return new Request.Builder().header("Accept", ACCEPT);
  }
}
