package io.github.dockerdigest.inventory;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A container, as far as a listing shows it.
 *
 * @param image the reference or id that it was made from, as typed
 * @param reference the name that it follows; empty where it was made from an id
 * @param stopped whether it has exited or was never started; a paused or restarting one is not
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
    boolean stopped,
    boolean listedByName) {
  private static final Set<String> ACTIVE_STATES = Set.of("running", "restarting", "paused");

  public static Container of(
      String id,
      String name,
      String image,
      Digest imageId,
      Map<String, String> labels,
      String state) {
    boolean byId = imageId.hex().startsWith(image.replaceFirst("^sha256:", ""));
    return new Container(
        id,
        name,
        image,
        byId ? Optional.empty() : Reference.tryParse(image),
        imageId,
        labels,
        !ACTIVE_STATES.contains(state),
        false);
  }

  public Container asListed() {
    return new Container(id, name, image, reference, imageId, labels, stopped, true);
  }

  /** Empty unless Compose made it. */
  public String composeProject() {
    return label("com.docker.compose.project");
  }

  /**
   * Empty unless it is a replica of a Compose service, which a job of {@code compose run} is not.
   */
  public String composeService() {
    return label("com.docker.compose.oneoff").equalsIgnoreCase("true")
        ? ""
        : label("com.docker.compose.service");
  }

  /** Empty where it has no such label. */
  public String label(String key) {
    return labels.getOrDefault(key, "");
  }
}
