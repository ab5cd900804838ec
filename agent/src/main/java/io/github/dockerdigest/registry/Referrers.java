package io.github.dockerdigest.registry;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.MediaTypes;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;
import okhttp3.Request;

/** The referrers API, with its pages joined into one index. */
final class Referrers {
  private static final int PAGE_LIMIT = 1 << 20;
  private static final int MOST_PAGES = 100;
  private static final int MOST_ENTRIES = 1000;
  private static final Pattern NEXT = Pattern.compile("<([^>]*)>\\s*;\\s*rel=\"?next\"?");

  /** The specification has 404. The others come from registries and proxies that predate it. */
  private static final Set<Integer> NO_SUCH_API = Set.of(400, 401, 403, 404, 405, 406, 501);

  private Referrers() {}

  static Optional<byte[]> list(DirectRepository repository, Digest subject) {
    Reply page = get(repository, repository.url("referrers/" + subject));
    if (NO_SUCH_API.contains(page.status()) || !repository.successful(page).json().isObject()) {
      return Optional.empty();
    }
    ObjectNode index = Json.object().put("schemaVersion", 2).put("mediaType", MediaTypes.OCI_INDEX);
    ArrayNode entries = index.putArray("manifests");
    for (int pages = 1; pages <= MOST_PAGES && entries.size() <= MOST_ENTRIES; pages++) {
      entries.addAll(Json.elements(page.json().path("manifests")));
      Matcher link = NEXT.matcher(String.join(",", page.headers().values("Link")));
      HttpUrl next = link.find() ? page.request().url().resolve(link.group(1)) : null;
      if (next == null) {
        return Optional.of(Json.bytes(index));
      }
      page = repository.successful(get(repository, next));
    }
    throw new AgentException(
        ErrorKind.BAD_RESPONSE,
        "the list of %s has over %d pages or %d entries; delete the referrers that are not needed"
            .formatted(page.host(), MOST_PAGES, MOST_ENTRIES));
  }

  private static Reply get(DirectRepository repository, HttpUrl url) {
    return repository.send(
        new Request.Builder().header("Accept", MediaTypes.OCI_INDEX), url, PAGE_LIMIT);
  }
}
