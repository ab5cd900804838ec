package io.github.dockerdigest.engine;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.Map;
import java.util.Optional;

/**
 * A container, as far as a listing shows it.
 *
 * @param image the reference or id that it was made from, as typed
 * @param reference the name that it follows; empty where it was made from an id
 * @param listedByName whether a listing gave that name, which Docker does only while the name still
 *     stands for {@code imageId}
 */
public record Container(
    String id,
    String name,
    String image,
    Optional<Reference> reference,
    Digest imageId,
    Map<String, String> labels,
    boolean listedByName) {

  static Container of(
      String id, String name, String image, Digest imageId, Map<String, String> labels) {
    boolean byId = imageId.hex().startsWith(image.replaceFirst("^sha256:", ""));
    return new Container(
        id,
        name,
        image,
        byId ? Optional.empty() : Reference.tryParse(image),
        imageId,
        labels,
        false);
  }

  Container asListed() {
    return new Container(id, name, image, reference, imageId, labels, true);
  }

  /** Empty where it has no such label. */
  public String label(String key) {
    return labels.getOrDefault(key, "");
  }
}
