package io.github.dockerdigest.image;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.github.dockerdigest.base.Json;
import java.time.Instant;
import java.util.List;

/**
 * Identifies an image's {@link Content} if the digest of its config is unknown. It is a hash of the
 * layer ids, the creation time and the run settings, which are the parts of an image config that an
 * engine also reports. Engines omit, empty and reorder fields, so the values are normalized first.
 */
final class Fingerprint {
  private static final List<String> RUN_SETTINGS =
      List.of("User", "Env", "Entrypoint", "Cmd", "WorkingDir", "StopSignal", "Shell", "OnBuild");
  private static final List<String> HEALTH_SETTINGS =
      List.of("Test", "Interval", "Timeout", "StartPeriod", "StartInterval", "Retries");

  private Fingerprint() {}

  static Digest of(JsonNode layers, JsonNode created, JsonNode settings) {
    ArrayNode parts = JsonNodeFactory.instance.arrayNode();
    parts.add(normalize(layers)).add(instant(Json.text(created)));
    RUN_SETTINGS.forEach(name -> parts.add(normalize(settings.path(name))));
    HEALTH_SETTINGS.forEach(name -> parts.add(normalize(settings.path("Healthcheck").path(name))));
    Json.stringMap(settings.path("Labels")).forEach(parts.addObject()::put);
    Json.stringMap(settings.path("Volumes")).keySet().forEach(parts.addArray()::add);
    Json.stringMap(settings.path("ExposedPorts")).keySet().stream()
        .map(port -> port.contains("/") ? port : port + "/tcp")
        .sorted()
        .forEach(parts.addArray()::add);
    return Digest.of(Json.bytes(parts));
  }

  private static String normalize(JsonNode value) {
    if (value.isContainerNode()) {
      return value.isEmpty() ? "" : Json.string(value);
    }
    return value.isNumber() && value.asLong() == 0 ? "" : Json.text(value);
  }

  /** An image with no creation time shows none, the year 1 or 1970, depending on the engine. */
  private static String instant(String time) {
    Instant instant = Content.creationTime(time);
    return instant.isAfter(Instant.EPOCH) ? instant.toString() : "";
  }
}
