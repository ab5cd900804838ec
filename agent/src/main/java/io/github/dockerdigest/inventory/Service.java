package io.github.dockerdigest.inventory;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A swarm service, as the engine returns it.
 *
 * @param newTag set if an update is to move the service from the tag in its spec to this one
 */
public record Service(JsonNode json, @Nullable Reference newTag) {
  private static final Duration DEFAULT_STOP_GRACE = Duration.ofSeconds(10);
  private static final Duration DEFAULT_MONITOR = Duration.ofSeconds(5);

  public Service(JsonNode json) {
    this(json, null);
  }

  public String id() {
    return Json.text(json.path("ID"));
  }

  public String name() {
    return Json.text(json.at("/Spec/Name"));
  }

  /** Usually {@code name:tag@digest}. */
  public String image() {
    return Json.text(json.at("/Spec/TaskTemplate/ContainerSpec/Image"));
  }

  public Optional<Digest> digest() {
    return Reference.tryParse(image()).map(Reference::digest);
  }

  /**
   * The image name that the service is kept up to date with: a tag, or a digest if it has no tag.
   */
  public Optional<Reference> follows() {
    return Optional.ofNullable(newTag).or(this::inSpec);
  }

  /** The tag in the service's spec, if {@code newTag} is to replace it. */
  public Optional<Reference> previousTag() {
    return inSpec().filter(any -> newTag != null);
  }

  private Optional<Reference> inSpec() {
    return Reference.tryParse(image()).map(image -> image.tagOnly().orElse(image));
  }

  /** Empty if the service has no such label. */
  public String label(String key) {
    return Json.text(json.at("/Spec/Labels").path(key));
  }

  /** The service's image with another digest, and with the name written as before. */
  public String imageAt(Digest digest) {
    String name = image().replaceFirst("@.*", "");
    boolean impliedTag = digest().isEmpty() && name.lastIndexOf(':') <= name.lastIndexOf('/');
    return name + (impliedTag ? ":latest@" : "@") + digest;
  }

  /** Like {@link #imageAt(Digest)}, but also takes the tag from {@code target}. */
  public String imageAt(Reference target) {
    String image = imageAt(requireNonNull(target.digest()));
    return target.tag() == null ? image : image.replaceFirst(":[^:/@]+@", ":" + target.tag() + "@");
  }

  /** The image of its previous spec; empty if there is none. */
  public String previousImage() {
    return Json.text(json.at("/PreviousSpec/TaskTemplate/ContainerSpec/Image"));
  }

  public Map<String, String> labels() {
    return Json.stringMap(json.at("/Spec/Labels"));
  }

  public boolean isJob() {
    return json.at("/Spec/Mode").has("ReplicatedJob") || json.at("/Spec/Mode").has("GlobalJob");
  }

  public boolean isGlobal() {
    return json.at("/Spec/Mode").has("Global");
  }

  /** Zero for a global service, which has no replica count. */
  public long replicas() {
    return json.at("/Spec/Mode/Replicated/Replicas").asLong();
  }

  /** Such as {@code paused} or {@code rollback_started}; empty until the swarm starts an update. */
  public String updateState() {
    return Json.text(json.at("/UpdateStatus/State"));
  }

  public boolean isUpdating() {
    return updateState().equals("updating") || updateState().equals("rollback_started");
  }

  /** Identifies one update. */
  public String updateStartedAt() {
    return Json.text(json.at("/UpdateStatus/StartedAt"));
  }

  public boolean startsFirst() {
    return Json.text(json.at("/Spec/UpdateConfig/Order")).equals("start-first");
  }

  public boolean rollsBackItself() {
    return Json.text(json.at("/Spec/UpdateConfig/FailureAction")).equals("rollback");
  }

  /** The share of its tasks that may fail in an update. */
  public double failureRatio() {
    return rolloutSettings().path("MaxFailureRatio").asDouble();
  }

  /**
   * The longest time that the service's update settings allow for replacing one task, excluding the
   * time to start the new task.
   */
  public Duration pace() {
    long monitor = rolloutSettings().path("Monitor").asLong();
    JsonNode grace = json.at("/Spec/TaskTemplate/ContainerSpec/StopGracePeriod");
    // The delay counts twice: the swarm monitors a task for longer than the delay, and also waits
    // for the delay after the last task.
    return Duration.ofNanos(rolloutSettings().path("Delay").asLong())
        .multipliedBy(2)
        .plusNanos(monitor == 0 ? DEFAULT_MONITOR.toNanos() : monitor)
        .plusNanos(grace.asLong(DEFAULT_STOP_GRACE.toNanos()));
  }

  private JsonNode rolloutSettings() {
    return json.at(
        updateState().startsWith("rollback") ? "/Spec/RollbackConfig" : "/Spec/UpdateConfig");
  }

  @Override
  public String toString() {
    return "service " + name();
  }
}
