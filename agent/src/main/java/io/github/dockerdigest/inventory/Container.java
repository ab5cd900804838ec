package io.github.dockerdigest.inventory;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A container, as {@code docker ps} lists it.
 *
 * @param image the reference or id that it was created from, as typed
 * @param reference the image name that it is kept up to date with ("follows"): {@code image},
 *     unless {@link #redefined} has changed it; empty if it was created from an id
 * @param state the engine's word, such as {@code running} or {@code exited}
 * @param listedByName whether the engine's list showed the image by name. Docker does that only
 *     while the name still points to {@code imageId}
 */
public record Container(
    String id,
    String name,
    String image,
    Optional<Reference> reference,
    Digest imageId,
    Map<String, String> labels,
    String state,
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
        state,
        false);
  }

  /** Whether it has exited or was never started; false if it is paused or restarting. */
  public boolean stopped() {
    return !ACTIVE_STATES.contains(state);
  }

  public boolean neverStarted() {
    return state.equals("created");
  }

  public Container withoutLabel(String key) {
    Map<String, String> others = new HashMap<>(labels);
    others.remove(key);
    return new Container(id, name, image, reference, imageId, others, state, listedByName);
  }

  /** The same container, with {@code listedByName} set. */
  public Container asListed() {
    return new Container(id, name, image, reference, imageId, labels, state, true);
  }

  /** The same container, marked to use {@code tag} when it is next recreated. */
  public Container redefined(Reference tag) {
    return new Container(id, name, image, Optional.of(tag), imageId, labels, state, false);
  }

  /** The tag that it was created from, if it now follows another. */
  public Optional<Reference> previousTag() {
    return reference.flatMap(
        followed -> Reference.tryParse(image).filter(own -> !own.equals(followed)));
  }

  /** Empty unless Compose created it. */
  public String composeProject() {
    return label("com.docker.compose.project");
  }

  /** Empty unless it is a replica of a Compose service; also empty for {@code compose run}. */
  public String composeService() {
    return label("com.docker.compose.oneoff").equalsIgnoreCase("true")
        ? ""
        : label("com.docker.compose.service");
  }

  /** Empty if the container has no such label. */
  public String label(String key) {
    return labels.getOrDefault(key, "");
  }
}
