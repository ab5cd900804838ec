package io.github.dockerdigest.image;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an image would run on one platform. It is named by the digest of the image's config.
 *
 * @param config null where the engine does not reveal it, as on the containerd store
 * @param fingerprint stands in for a missing {@code config}; see {@link Fingerprint}
 * @param version from the OCI labels, for people; empty where there is none
 */
public record Content(
    @Nullable Digest config, Digest fingerprint, Platform platform, String version) {

  /** From a config blob of a registry. */
  public static Content ofConfig(Digest digest, JsonNode config) {
    JsonNode settings = config.path("config");
    return new Content(
        digest,
        Fingerprint.of(config.at("/rootfs/diff_ids"), config.path("created"), settings),
        Platform.read(config),
        version(settings));
  }

  /** From an engine's answer to an image inspect. */
  public static Content ofInspect(@Nullable Digest config, JsonNode image) {
    JsonNode settings = image.path("Config");
    return new Content(
        config,
        Fingerprint.of(image.at("/RootFS/Layers"), image.path("Created"), settings),
        new Platform(
            Json.text(image.path("Os")),
            Json.text(image.path("Architecture")),
            Json.text(image.path("Variant"))),
        version(settings));
  }

  /** One content for a swarm with several platforms: it changes when any of them does. */
  public static Content across(List<Content> platforms) {
    Content first = platforms.get(0);
    if (platforms.size() == 1) {
      return first;
    }
    Digest all = Digest.of(platforms.stream().map(Content::config).toList().toString());
    return new Content(all, all, first.platform, first.version);
  }

  /** Reads {@code created} of a config or an inspect; the epoch if it is no time. */
  public static Instant creationTime(String created) {
    try {
      return OffsetDateTime.parse(created).toInstant();
    } catch (DateTimeParseException e) {
      return Instant.EPOCH;
    }
  }

  /** The one test of a real change. */
  public boolean sameAs(@Nullable Content other) {
    if (other == null) {
      return false;
    }
    if (config != null && other.config != null) {
      return config.equals(other.config);
    }
    return fingerprint.equals(other.fingerprint)
        && platform.architecture().equals(other.platform.architecture());
  }

  private static String version(JsonNode settings) {
    JsonNode labels = settings.path("Labels");
    String version = Json.text(labels.path("org.opencontainers.image.version"));
    String revision = Json.text(labels.path("org.opencontainers.image.revision"));
    return Text.printable(
        version.isEmpty() ? revision.substring(0, Math.min(12, revision.length())) : version);
  }
}
