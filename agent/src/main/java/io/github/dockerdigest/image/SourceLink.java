package io.github.dockerdigest.image;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where an image's source is, from its labels. See
 * https://github.com/opencontainers/image-spec/blob/main/annotations.md
 *
 * @param url empty if the labels give none that is safe to show
 * @param revision the commit hash; empty if the labels give no valid one
 */
public record SourceLink(String url, String revision) {
  public static final SourceLink NONE = new SourceLink("", "");

  private static final Pattern WEB_PAGE =
      Pattern.compile("(https?://[\\w.:-]{1,100}(?:/[\\w./~%+-]{0,200}?)??)(?:\\.git)?/?(?:#.*)?");
  private static final Pattern FORGE =
      Pattern.compile("https://(?:github\\.com|gitlab\\.com|codeberg\\.org)/[^/]+/[^/]+");

  /** {@code settings} is the {@code config} object in the image's config. */
  public static SourceLink of(JsonNode settings) {
    JsonNode labels = settings.path("Labels");
    String revision = Json.text(labels.path("org.opencontainers.image.revision"));
    return Stream.of("source", "url")
        .map(key -> WEB_PAGE.matcher(Json.text(labels.path("org.opencontainers.image." + key))))
        .filter(Matcher::matches)
        .findFirst()
        .map(
            page ->
                new SourceLink(page.group(1), revision.matches("[0-9a-f]{7,64}") ? revision : ""))
        .orElse(NONE);
  }

  /**
   * A link to the commits since {@code older} if the site can compare them, or else {@code url}.
   */
  public Optional<String> changesSince(SourceLink older) {
    boolean comparable =
        url.equals(older.url)
            && FORGE.matcher(url).matches()
            && !revision.isEmpty()
            && !older.revision.isEmpty()
            && !revision.equals(older.revision);
    return Optional.of(comparable ? url + "/compare/" + older.revision + "..." + revision : url)
        .filter(link -> !link.isEmpty());
  }
}
