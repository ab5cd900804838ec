package io.github.dockerdigest.registry;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import okhttp3.HttpUrl;

/**
 * Reads all pages of a tag list, or fails. See
 * https://github.com/opencontainers/distribution-spec/blob/main/spec.md#listing-tags
 */
final class TagPages {
  /** In bytes. It is large because the {@code registry:2} image sends all tags on one page. */
  static final int PAGE_LIMIT = 8 << 20;

  static final int MAX_PAGES = 1000;
  static final int MAX_TAGS = 100_000;

  /**
   * The size to request after a full page without a link. It is one less than the first page's, so
   * that the response shows whether the registry ignores {@code n}.
   */
  private static final int LATER_PAGE = TagList.PAGE - 1;

  private static final JsonFactory JSON = new JsonFactory();

  private record Page(int size, String first, String last) {}

  private final Function<String, Response> get;
  private final Predicate<String> wanted;
  private final Set<String> tags = new LinkedHashSet<>();

  /** {@code get} returns the successful response to an encoded query. */
  TagPages(Function<String, Response> get, Predicate<String> wanted) {
    this.get = get;
    this.wanted = wanted;
  }

  List<String> read() {
    Set<String> queries = new HashSet<>();
    String query = "n=" + TagList.PAGE;
    int requested = TagList.PAGE;
    Page fullPageWithoutLink = null;
    while (true) {
      Response response = get.apply(query);
      queries.add(query);
      Page page = parse(response);
      Optional<String> next = linkedQuery(response);
      if (fullPageWithoutLink != null
          && page.first().equals(fullPageWithoutLink.first())
          && page.size() <= requested) {
        throw incomplete(response, "sends a full page, but no way to the next one");
      }
      fullPageWithoutLink = null;
      if (next.isEmpty()) {
        if (page.size() != requested) {
          return List.copyOf(tags);
        }
        // The link is optional, so a full page may have a successor.
        fullPageWithoutLink = page;
        requested = LATER_PAGE;
      }
      query = next.orElseGet(() -> queryAfter(response, page.last()));
      if (queries.contains(query)) {
        throw incomplete(response, "links to a page that it has already sent");
      }
      if (queries.size() >= MAX_PAGES) {
        throw tooLong(response);
      }
    }
  }

  /** Only the query is used, as Artifactory's links lack the prefix of a virtual repository. */
  private static Optional<String> linkedQuery(Response response) {
    HttpUrl own = response.request().url();
    return response
        .nextLink()
        .map(
            link -> {
              HttpUrl next = own.resolve(link);
              if (next == null || next.encodedQuery() == null) {
                throw incomplete(response, "sends a link that names no page");
              }
              if (!next.scheme().equals(own.scheme())
                  || !next.host().equals(own.host())
                  || next.port() != own.port()) {
                throw incomplete(response, "links to another origin, which is not followed");
              }
              return next.encodedQuery();
            });
  }

  private static String queryAfter(Response response, String last) {
    HttpUrl.Builder url = response.request().url().newBuilder().query("n=" + LATER_PAGE);
    return requireNonNull(url.addQueryParameter("last", last).build().encodedQuery());
  }

  /** Builds no tree, as a page can have 100,000 tags that are not wanted. */
  private Page parse(Response response) {
    try (JsonParser json = JSON.createParser(response.body().toByteArray())) {
      Page page = null;
      if (json.nextToken() == JsonToken.START_OBJECT) {
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
          JsonToken value = json.nextToken();
          if (field.equals("tags") && value == JsonToken.START_ARRAY) {
            page = readTags(json, response);
          } else if (field.equals("tags") && value == JsonToken.VALUE_NULL) {
            page = new Page(0, "", "");
          } else {
            json.skipChildren();
          }
        }
      }
      if (page == null) {
        throw notAList(response);
      }
      return page;
    } catch (IOException e) {
      throw notAList(response);
    }
  }

  private Page readTags(JsonParser json, Response response) throws IOException {
    int size = 0;
    String first = "";
    String last = "";
    for (String tag = json.nextTextValue(); tag != null; tag = json.nextTextValue()) {
      first = size++ == 0 ? tag : first;
      last = tag;
      if (wanted.test(tag) && tags.add(tag) && tags.size() > MAX_TAGS) {
        throw tooLong(response);
      }
    }
    if (json.currentToken() != JsonToken.END_ARRAY) {
      throw notAList(response);
    }
    return new Page(size, first, last);
  }

  private static AgentException notAList(Response response) {
    return response.isWebPage()
        ? StatusErrors.webPage(response)
        : incomplete(response, "sends a page that is not a list of tags");
  }

  private static AgentException incomplete(Response response, String cause) {
    return new AgentException(
        ErrorCode.BAD_RESPONSE,
        "%s %s, so the list is incomplete; check the registry and any proxy before it"
            .formatted(response.host(), cause));
  }

  private static AgentException tooLong(Response response) {
    return new AgentException(
        ErrorCode.LIMIT_EXCEEDED,
        "the list from %s has over %d pages or %d versions; delete old tags, or set track to none"
            .formatted(response.host(), MAX_PAGES, MAX_TAGS));
  }
}
