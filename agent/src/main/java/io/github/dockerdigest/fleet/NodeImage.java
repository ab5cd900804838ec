package io.github.dockerdigest.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Trial;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One image in a node's {@code docker_image_digests} fact. Facts are untrusted, so invalid values
 * are ignored. Missing text fields are empty.
 *
 * @param declaredTag the tag in the Puppet manifest, if {@code track} has moved from it to this tag
 * @param runningTag the previous tag, if the local digest is still that tag's
 * @param used whether a container or a service uses the image
 * @param local the digest that the node has
 * @param pinned the digest in the resource's {@code ensure}
 * @param stale whether a container or a service runs other content than the local tag
 * @param canary whether the node gets this image first in a staged rollout, and so reports trials
 * @param trials the periods in which the canary ran each version
 */
record NodeImage(
    String status,
    String reason,
    String errorKind,
    String platform,
    String newerTag,
    String declaredTag,
    String runningTag,
    boolean used,
    @Nullable Digest local,
    @Nullable Digest pinned,
    boolean stale,
    boolean canary,
    List<Trial> trials,
    List<Quarantined> quarantined) {

  static final NodeImage NONE = read(Json.object(), Duration.ZERO);

  /** A version that the node has rolled back. */
  record Quarantined(Digest digest, Digest content) {}

  /** {@code clockSkew} is how far the node's clock is behind PuppetDB's. */
  static NodeImage read(JsonNode entry, Duration clockSkew) {
    return new NodeImage(
        Json.text(entry.path("status")),
        Json.text(entry.path("reason")),
        Json.text(entry.path("error_kind")),
        Json.text(entry.path("platform")),
        Json.text(entry.path("newer_tag")),
        Json.text(entry.path("declared_tag")),
        Json.text(entry.path("running_tag")),
        !entry.path("containers").isEmpty() || !entry.path("services").isEmpty(),
        digest(entry.path("local_digest")).orElse(null),
        digest(entry.path("pinned_digest")).orElse(null),
        !entry.path("stale_containers").isEmpty() || !entry.path("stale_services").isEmpty(),
        entry.has("trials"),
        Json.elements(entry.path("trials")).stream()
            .flatMap(each -> trial(each, clockSkew).stream())
            .toList(),
        Json.elements(entry.path("quarantined")).stream()
            .flatMap(each -> quarantined(each).stream())
            .toList());
  }

  /** The digest that Puppet assigned to the node, or else its local digest of this tag. */
  Optional<Digest> assigned() {
    return Optional.ofNullable(pinned)
        .or(() -> Optional.ofNullable(local).filter(any -> runningTag.isEmpty()));
  }

  static Optional<Instant> time(JsonNode text) {
    try {
      return Optional.of(Json.text(text))
          .filter(time -> time.matches("[0-9]{4}-.*"))
          .map(Instant::parse);
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  private static Optional<Trial> trial(JsonNode json, Duration clockSkew) {
    Optional<Digest> content = digest(json.path("content"));
    Optional<Instant> since = time(json.path("since")).map(time -> time.plus(clockSkew));
    Optional<Instant> until = time(json.path("until")).map(time -> time.plus(clockSkew));
    if (content.isEmpty() || since.isEmpty() || json.has("until") != until.isPresent()) {
      return Optional.empty();
    }
    List<Digest> digests =
        Json.elements(json.path("digests")).stream()
            .flatMap(each -> digest(each).stream())
            .toList();
    return Optional.of(
        new Trial(
            content.get(),
            digests,
            since.get(),
            until.orElse(null),
            json.path("healthy").asBoolean()));
  }

  private static Optional<Quarantined> quarantined(JsonNode json) {
    return digest(json.path("digest"))
        .map(digest -> new Quarantined(digest, digest(json.path("content")).orElse(digest)));
  }

  private static Optional<Digest> digest(JsonNode text) {
    return Digest.tryParse(Json.text(text));
  }
}
