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
 * What an image would run on one platform: its layers and run settings (the environment, command,
 * user and so on). It is identified by the digest of the image's config, so two images with
 * different digests can have the same content.
 *
 * @param config null if the engine does not report it, as with Docker's containerd image store
 * @param fingerprint compared instead if {@code config} is missing; see {@link Fingerprint}
 * @param version from the OCI labels, for display; empty if there is none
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

  /** From an engine's image inspect response. */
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

  /**
   * Combines an image's content for each platform of a swarm's nodes into one value, which changes
   * if any of them changes.
   */
  public static Content across(List<Content> platforms) {
    Content first = platforms.get(0);
    if (platforms.size() == 1) {
      return first;
    }
    Digest all = Digest.of(platforms.stream().map(Content::config).toList().toString());
    return new Content(all, all, first.platform, first.version);
  }

  /**
   * Parses {@code created} of a config or an inspect response. Returns the epoch if it is invalid.
   */
  public static Instant creationTime(String created) {
    try {
      return OffsetDateTime.parse(created).toInstant();
    } catch (DateTimeParseException e) {
      return Instant.EPOCH;
    }
  }

  /**
   * Whether both have the same layers and run settings. Every decision to restart is based on this
   * comparison.
   */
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
