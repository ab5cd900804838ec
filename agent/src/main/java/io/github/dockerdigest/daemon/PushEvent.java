package io.github.dockerdigest.daemon;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Reference;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the repositories in a webhook's body. The body is not trusted: it only selects which images
 * are checked in the registry.
 */
final class PushEvent {
  private PushEvent() {}

  /**
   * Compares only paths, as the host name in an event can differ from the name that clients use.
   */
  static Predicate<Reference> imageFilter(byte[] body) {
    JsonNode event;
    try {
      event = Json.parse(body);
    } catch (IOException e) {
      return any -> true;
    }
    Optional<List<String>> paths = paths(event);
    return image ->
        paths.isEmpty()
            || paths.get().stream().anyMatch(image.repository().path()::equalsIgnoreCase);
  }

  /** Empty for a body in an unknown format; all images are then checked. */
  private static Optional<List<String>> paths(JsonNode event) {
    if (event.has("events")) {
      // Distribution also reports blobs and pulls, including this agent's HEAD requests.
      // See https://distribution.github.io/distribution/about/notifications/
      return Optional.of(
          Json.elements(event.path("events")).stream()
              .filter(
                  each ->
                      Json.text(each.path("action")).equals("push")
                          && each.at("/target/tag").isTextual())
              .map(each -> Json.text(each.at("/target/repository")))
              .toList());
    }
    if (event.has("event_data")) {
      boolean isPush = Json.text(event.path("type")).matches("PUSH_ARTIFACT|pushImage");
      return Optional.of(
          isPush
              ? List.of(Json.text(event.at("/event_data/repository/repo_full_name")))
              : List.of());
    }
    JsonNode github =
        event.has("registry_package") ? event.path("registry_package") : event.path("package");
    if (github.isObject()) {
      return Optional.of(
          List.of(Json.text(github.path("namespace")) + "/" + Json.text(github.path("name"))));
    }
    JsonNode dockerHub = event.at("/repository/repo_name");
    JsonNode quay = event.path("repository");
    return Stream.of(dockerHub, quay)
        .filter(JsonNode::isTextual)
        .findFirst()
        .map(name -> List.of(name.asText()));
  }
}
