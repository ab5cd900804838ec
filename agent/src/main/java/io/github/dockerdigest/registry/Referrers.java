package io.github.dockerdigest.registry;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.MediaTypes;
import java.util.Optional;
import java.util.Set;
import okhttp3.HttpUrl;
import okhttp3.Request;

/**
 * Lists referrers, and joins the pages into one index. See
 * https://github.com/opencontainers/distribution-spec/blob/main/spec.md#listing-referrers
 */
final class Referrers {
  private static final int PAGE_LIMIT = 1 << 20;
  private static final int MAX_PAGES = 100;
  private static final int MAX_ENTRIES = 1000;

  /** The specification requires 404. The other statuses come from older registries and proxies. */
  private static final Set<Integer> NO_SUCH_API = Set.of(400, 401, 403, 404, 405, 406, 501);

  private Referrers() {}

  static Optional<byte[]> list(DirectRepository repository, Digest subject) {
    Response page = get(repository, repository.url("referrers/" + subject));
    if (NO_SUCH_API.contains(page.status()) || !repository.successful(page).json().isObject()) {
      return Optional.empty();
    }
    ObjectNode index = Json.object().put("schemaVersion", 2).put("mediaType", MediaTypes.OCI_INDEX);
    ArrayNode entries = index.putArray("manifests");
    for (int pages = 1; pages <= MAX_PAGES && entries.size() <= MAX_ENTRIES; pages++) {
      entries.addAll(Json.elements(page.json().path("manifests")));
      HttpUrl next = page.nextLink().map(page.request().url()::resolve).orElse(null);
      if (next == null) {
        return Optional.of(Json.bytes(index));
      }
      page = repository.successful(get(repository, next));
    }
    throw new AgentException(
        ErrorCode.LIMIT_EXCEEDED,
        "the referrers list from %s has over %d pages or %d entries; delete the referrers that are not needed"
            .formatted(page.host(), MAX_PAGES, MAX_ENTRIES));
  }

  private static Response get(DirectRepository repository, HttpUrl url) {
    return repository.send(
        new Request.Builder().header("Accept", MediaTypes.OCI_INDEX), url, PAGE_LIMIT);
  }
}
