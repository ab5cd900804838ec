package io.github.dockerdigest.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import java.util.Optional;
import java.util.Set;
import okhttp3.HttpUrl;
import okhttp3.Request;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists a repository's tags if one request is enough; {@link TagPages} reads a list of any length.
 * See https://github.com/opencontainers/distribution-spec/blob/main/spec.md#listing-tags
 */
final class TagList {
  private static final Logger LOG = LoggerFactory.getLogger(TagList.class);

  /** ECR refuses a larger page. */
  static final int PAGE = 1000;

  private static final int PAGE_LIMIT = 1 << 20;

  private TagList() {}

  /**
   * Empty unless all tags fit on the first page. The list only saves requests, so errors are
   * ignored.
   */
  static Optional<Set<String>> ifShort(DirectRepository repository) {
    try {
      HttpUrl url =
          repository.url("tags/list").newBuilder().addQueryParameter("n", "" + PAGE).build();
      Response page =
          repository.successful(repository.send(new Request.Builder(), url, PAGE_LIMIT));
      JsonNode tags = page.json().path("tags");
      return tags.isArray() && tags.size() < PAGE && page.header("Link").isEmpty()
          ? Optional.of(Set.copyOf(Json.strings(tags)))
          : Optional.empty();
    } catch (AgentException failure) {
      LOG.debug("continuing without the list of tags: {}", failure.getMessage());
      return Optional.empty();
    }
  }
}
