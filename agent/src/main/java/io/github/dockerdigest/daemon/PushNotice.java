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
 * Reads which repositories a webhook is about. That only narrows the check; nothing is believed.
 */
final class PushNotice {
  private PushNotice() {}

  /** A registry knows itself by other names than its clients do, so only paths are compared. */
  static Predicate<Reference> read(byte[] body) {
    JsonNode notice;
    try {
      notice = Json.parse(body);
    } catch (IOException e) {
      return any -> true;
    }
    Optional<List<String>> paths = paths(notice);
    return image ->
        paths.isEmpty()
            || paths.get().stream().anyMatch(image.repository().path()::equalsIgnoreCase);
  }

  /** Empty for a body in no known form, which asks for a check of everything. */
  private static Optional<List<String>> paths(JsonNode notice) {
    if (notice.has("events")) {
      // Distribution also reports each blob, and each pull, the agent's own HEAD among them.
      return Optional.of(
          Json.elements(notice.path("events")).stream()
              .filter(
                  event ->
                      Json.text(event.path("action")).equals("push")
                          && event.at("/target/tag").isTextual())
              .map(event -> Json.text(event.at("/target/repository")))
              .toList());
    }
    if (notice.has("event_data")) {
      boolean arrived = Json.text(notice.path("type")).matches("PUSH_ARTIFACT|pushImage");
      return Optional.of(
          arrived
              ? List.of(Json.text(notice.at("/event_data/repository/repo_full_name")))
              : List.of());
    }
    JsonNode github =
        notice.has("registry_package") ? notice.path("registry_package") : notice.path("package");
    if (github.isObject()) {
      return Optional.of(
          List.of(Json.text(github.path("namespace")) + "/" + Json.text(github.path("name"))));
    }
    JsonNode dockerHub = notice.at("/repository/repo_name");
    JsonNode quay = notice.path("repository");
    return Stream.of(dockerHub, quay)
        .filter(JsonNode::isTextual)
        .findFirst()
        .map(name -> List.of(name.asText()));
  }
}
