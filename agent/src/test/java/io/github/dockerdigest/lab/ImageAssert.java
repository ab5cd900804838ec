package io.github.dockerdigest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractAssert;

/** Assertions on one entry of {@code images}. A failure shows the whole entry. */
public final class ImageAssert extends AbstractAssert<ImageAssert, JsonNode> {
  private ImageAssert(JsonNode image) {
    super(image, ImageAssert.class);
  }

  public static ImageAssert assertThatImage(JsonNode image) {
    return new ImageAssert(image);
  }

  /** Asserts on the only image of a run. */
  public static ImageAssert assertThatImage(Ran ran) {
    return new ImageAssert(ran.image());
  }

  public ImageAssert is(String status) {
    return has("status", status);
  }

  public ImageAssert is(String status, String reason) {
    return is(status).has("reason", reason);
  }

  /** The field must be present, even if the value is null. */
  public ImageAssert has(String field, String value) {
    assertThat(actual.has(field)).as("%s is in %s", field, actual).isTrue();
    assertThat(actual.get(field).textValue()).as("%s of %s", field, actual).isEqualTo(value);
    return this;
  }

  public ImageAssert explains(String words) {
    assertThat(actual.path("detail").asText()).as("detail of %s", actual).contains(words);
    return this;
  }

  public ImageAssert failedWith(String kind, String... words) {
    assertThat(actual.at("/error/kind").asText()).as("error of %s", actual).isEqualTo(kind);
    String message = actual.at("/error/message").asText();
    assertThat(message).isNotBlank().doesNotContain("Exception", "\tat ");
    Stream.of(words).forEach(word -> assertThat(message).contains(word));
    return this;
  }

  /** Exactly these containers, each mapped to whether it is stale. */
  public ImageAssert hasContainers(Map<String, Boolean> staleByName) {
    Map<String, Boolean> found = new HashMap<>();
    for (JsonNode container : actual.path("containers")) {
      found.put(container.path("name").asText(), container.path("stale").asBoolean());
    }
    assertThat(found).as("containers of %s", actual).isEqualTo(staleByName);
    return this;
  }
}
