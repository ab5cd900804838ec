package io.github.dockerdigest.registry;

import static io.github.dockerdigest.registry.ScriptedRegistry.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import mockwebserver3.MockResponse;
import mockwebserver3.RecordedRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TagPagesTest extends RegistryFixture {
  private static final String LIST = "GET .*/team/app/tags/list";
  private static final List<String> TAGS = tags(2050);

  @ParameterizedTest
  @ValueSource(ints = {0, 999, 1000, 20_000})
  void distribution2IgnoresThePageSizeAndSendsNoLink(int count) {
    registry.on(LIST, request -> page(tags(count)));
    assertThat(list()).isEqualTo(tags(count));
  }

  @Test
  void ghcrSendsShortPagesThatAreNotTheEnd() {
    paged(
        100,
        end -> "</v2/team/app/tags/list?last=%s&n=0>; rel=\"next\"".formatted(TAGS.get(end - 1)));
    assertListsAll(21);
  }

  @Test
  void ecrRefusesALargePageAndSendsAbsoluteLinks() {
    paged(
        1000,
        end ->
            "<http://%s/v2/team/app/tags/list?n=1000&last=%s>;rel=next"
                .formatted(registry.host(), TAGS.get(end - 1)));
    registry.on(LIST, request -> Integer.parseInt(query(request, "n")) > 1000 ? status(405) : null);
    assertListsAll(3);
  }

  @Test
  void quayIgnoresLastAndLinksWithAToken() {
    registry.on(
        LIST,
        request -> {
          String token = query(request, "next_page");
          int start = token == null ? 0 : Integer.parseInt(token.replace("+/=", ""));
          return slice(
              start,
              50,
              end ->
                  "</v2/team/app/tags/list?n=50&next_page=%d%%2B%%2F%%3D>; rel=\"next\""
                      .formatted(end));
        });
    assertListsAll(41);
  }

  @Test
  void artifactoryLinksWithoutThePrefixOfTheRepository() {
    paged(
        1000,
        end -> "</v2/app/tags/list?last=%s&n=1000>; rel=\"next\"".formatted(TAGS.get(end - 1)));
    assertListsAll(3);
  }

  @Test
  void aFullPageWithoutALinkIsFollowedByItsLastTag() {
    registry.on(
        LIST,
        request ->
            page(
                TAGS.stream()
                    .skip(start(request))
                    .limit(Long.parseLong(query(request, "n")))
                    .toList()));
    assertListsAll(3);
  }

  @Test
  void chainguardHasItsCurrentTagsAfterManyThatAreNotWanted() {
    registry.on(
        LIST,
        request -> {
          int number =
              query(request, "last") == null ? 0 : Integer.parseInt(query(request, "last"));
          return number == 30
              ? page(List.of("1.2"))
              : page(number == 7 ? List.of() : List.of("sha256-" + number + ".sig"))
                  .addHeader(
                      "Link",
                      "</first>; rel=\"prev\", <?last=%d>; type=\"x\"; rel=\"next\""
                          .formatted(number + 1));
        });
    assertThat(open(app()).tags(tag -> !tag.endsWith(".sig"), deadline())).containsExactly("1.2");
  }

  @Test
  void dockerHubIsListedThroughTheRegistryAndItsMirrorOnlyIfItIsDown() {
    serve("mirror.example", "registry-1.docker.io");
    engine =
        new EngineRegistryConfig(
            List.of(),
            List.of(),
            List.of(URI.create("https://mirror.example")),
            Map.of(),
            EngineRegistryConfig.Kind.UNKNOWN,
            false);
    registry.on("GET mirror.example/.*/tags/list", request -> page(List.of("1.0")));
    registry.on(
        "GET registry-1.docker.io/v2/library/nginx/tags/list",
        request -> page(List.of("1.0", "1.1")));
    assertThat(open("nginx").tags(tag -> true, deadline())).containsExactly("1.0", "1.1");

    registry.on("GET registry-1.docker.io/.*", request -> status(503));
    assertThat(open("nginx").tags(tag -> true, deadline())).containsExactly("1.0");
  }

  @Test
  void aLinkToAnotherOriginIsNotFollowed() {
    ScriptedRegistry other = closeLater(new ScriptedRegistry());
    paged(
        100,
        end -> "<http://%s/v2/team/app/tags/list?last=x>; rel=\"next\"".formatted(other.host()));
    assertFails(this::list, ErrorKind.BAD_RESPONSE).contains("another origin", "incomplete");
    assertThat(other.requests()).isEmpty();
  }

  @Test
  void aListThatIsCutShortIsAnError() {
    registry.on(LIST, request -> page(TAGS.subList(0, Integer.parseInt(query(request, "n")))));
    assertFails(this::list, ErrorKind.BAD_RESPONSE).contains("no way to the next");

    paged(100, end -> "<?last=%s>; rel=\"next\"".formatted(TAGS.get(99)));
    assertFails(this::list, ErrorKind.BAD_RESPONSE).contains("already sent");

    registry.on(LIST, request -> start(request) > 0 ? status(403) : null);
    assertFails(this::list, ErrorKind.UNAUTHORIZED).contains("cannot list the tags of " + app());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "{}", "[]", "{\"tags\":[\"1\",", "{\"tags\":[\"1\",2]}", "{\"tags\":\"1\"}"})
  void aPageThatIsNotAListIsAnError(String body) {
    registry.on(LIST, request -> status(200).body(body));
    assertFails(this::list, ErrorKind.BAD_RESPONSE).contains("not a list of tags");
  }

  @Test
  void anEmptyRepositoryMayHaveNullForItsTags() {
    registry.on(LIST, request -> status(200).body("{\"name\":\"team/app\",\"tags\":null}"));
    assertThat(list()).isEmpty();
  }

  @Test
  void tagsAndPagesAreLimited() {
    registry.on(LIST, request -> page(tags(TagPages.MAX_TAGS + 1)));
    assertFails(this::list, ErrorKind.BAD_RESPONSE).contains("100000 versions");

    AtomicInteger pages = new AtomicInteger();
    registry.on(
        LIST,
        request ->
            status(200)
                .body("{\"tags\":[]}")
                .addHeader("Connection", "close")
                .addHeader("Link", "<?last=%d>; rel=next".formatted(pages.incrementAndGet())));
    assertFails(this::list, ErrorKind.BAD_RESPONSE).contains("1000 pages");
    assertThat(pages).hasValue(TagPages.MAX_PAGES);
  }

  private void assertListsAll(int pages) {
    assertThat(list()).isEqualTo(TAGS);
    assertThat(registry.count(LIST)).isEqualTo(pages);
  }

  private List<String> list() {
    return open(app()).tags(tag -> true, deadline());
  }

  private void paged(int size, IntFunction<String> link) {
    registry.on(LIST, request -> slice(start(request), size, link));
  }

  private static MockResponse.Builder slice(int start, int size, IntFunction<String> link) {
    int end = Math.min(TAGS.size(), start + size);
    MockResponse.Builder page = page(TAGS.subList(start, end));
    return end < TAGS.size() ? page.addHeader("Link", link.apply(end)) : page;
  }

  private static int start(RecordedRequest request) {
    String last = query(request, "last");
    return last == null ? 0 : TAGS.indexOf(last) + 1;
  }

  private static String query(RecordedRequest request, String name) {
    return request.getUrl().queryParameter(name);
  }

  private static MockResponse.Builder page(List<String> tags) {
    return status(200)
        .body(
            new String(
                Json.bytes(Map.of("name", "team/app", "tags", tags)), StandardCharsets.UTF_8));
  }

  /** Oldest first, which is not their order as text. */
  private static List<String> tags(int count) {
    return IntStream.range(0, count).mapToObj(number -> "1." + number).toList();
  }
}
