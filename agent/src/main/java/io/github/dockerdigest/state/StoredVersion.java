package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@link ImageVersion} on disk. */
record StoredVersion(Digest digest, StoredContent content) {
  static StoredVersion of(ImageVersion version) {
    return new StoredVersion(version.digest(), StoredContent.of(version.content()));
  }

  static List<StoredVersion> ofAll(List<ImageVersion> versions) {
    return versions.stream().map(StoredVersion::of).toList();
  }

  static List<ImageVersion> toVersions(List<StoredVersion> stored) {
    return stored.stream().map(StoredVersion::toVersion).toList();
  }

  ImageVersion toVersion() {
    return new ImageVersion(requireNonNull(digest), content.toContent());
  }

  record StoredContent(
      @Nullable Digest config, Digest fingerprint, Platform platform, String version) {
    static StoredContent of(Content content) {
      return new StoredContent(
          content.config(), content.fingerprint(), content.platform(), content.version());
    }

    Content toContent() {
      return new Content(
          config, requireNonNull(fingerprint), requireNonNull(platform), requireNonNull(version));
    }
  }
}
