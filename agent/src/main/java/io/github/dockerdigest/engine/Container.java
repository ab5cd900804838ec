package io.github.dockerdigest.engine;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.Map;
import java.util.Optional;

/**
 * A container, as far as a listing shows it.
 *
 * @param image the reference or id that it was made from, as typed
 */
public record Container(
    String id, String name, String image, Digest imageId, Map<String, String> labels) {

  /** The name that it follows; empty where it was made from an id. */
  public Optional<Reference> reference() {
    return imageId.hex().startsWith(image.replaceFirst("^sha256:", ""))
        ? Optional.empty()
        : Reference.tryParse(image);
  }

  /** Empty where it has no such label. */
  public String label(String key) {
    return labels.getOrDefault(key, "");
  }
}
