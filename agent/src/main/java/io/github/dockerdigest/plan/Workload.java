package io.github.dockerdigest.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A container, unit, Compose service or swarm service that an update replaces.
 *
 * @param image what it is to run: a local tag, or {@code tag@digest} for a swarm service
 * @param running false for a stopped workload, which is replaced but not started
 * @param notes JSON with what the driver for this kind needs to replace or restore the workload. It
 *     is stored in the journal, so it survives a crash. Each of its fields is called a note
 * @param gate the health check that it must pass after its restart
 */
public record Workload(
    Kind kind, String name, Reference image, boolean running, ObjectNode notes, Gate gate) {
  private static final List<String> IDENTIFYING_NOTES =
      List.of("unit", "service", "id", "restart_only");

  private static final String IMAGE_BEFORE = "image_before";

  /** The key of the note with the settings of a {@code run} hook's one-off container. */
  public static final String ONE_OFF = "one_off";

  /** The key of the note with the replacement's settings, if they differ from the old ones. */
  public static final String NEXT = "next";

  public Workload(Kind kind, String name, Reference image, boolean running, ObjectNode notes) {
    this(kind, name, image, running, notes, Gate.DEFAULT);
  }

  /** What manages the workload, and so which driver restarts it. */
  public enum Kind {
    CONTAINER,
    SYSTEMD,
    COMPOSE,
    SWARM
  }

  /** Empty if there is no such note. */
  public String note(String key) {
    return Json.text(notes.path(key));
  }

  /** The image that the workload had before the update, if the notes have it. */
  public Optional<Digest> oldImage() {
    return Digest.tryParse(note("old_image"));
  }

  /** Whether a unit or a script creates the container from the tag, also in a rollback. */
  public boolean isCreatedFromTag() {
    return running && (kind == Kind.SYSTEMD || notes.path("attached").asBoolean());
  }

  /** For a workload that is stopped only because it has failed. */
  public Workload started() {
    return new Workload(kind, name, image, true, notes, gate);
  }

  /**
   * A job is a one-shot container, such as a migration. It is run once on the new content. A
   * rollback restores its container, and does not run it.
   */
  public Workload asJob() {
    return new Workload(kind, name, image, false, notes.deepCopy().put("job", true), gate);
  }

  public boolean isJob() {
    return notes.path("job").asBoolean();
  }

  /**
   * Records which old images the registry still has. They need no protection from a prune, as they
   * can be pulled again.
   */
  public Workload withPullable(Set<Digest> ids) {
    ObjectNode changed = notes.deepCopy();
    ids.stream().map(Digest::toString).sorted().forEach(changed.putArray("pullable")::add);
    return new Workload(kind, name, image, running, changed, gate);
  }

  /**
   * For a dependant that is restarted after the update of another workload, on the image that it
   * has.
   */
  public Workload restartedOnly() {
    return withNotes(notes.deepCopy().put("restart_only", true));
  }

  public boolean isRestartOnly() {
    return notes.path("restart_only").asBoolean();
  }

  /** Records the image that a dependent unit runs, as a crash would remove its container. */
  public Workload withImageBefore(Digest id) {
    return withNotes(notes.deepCopy().put(IMAGE_BEFORE, id.toString()));
  }

  public @Nullable Digest imageBefore() {
    return Digest.tryParse(note(IMAGE_BEFORE)).orElse(null);
  }

  /** Records the images of the Compose services that the update creates as its dependencies. */
  public Workload withDependencyImages(List<Reference> images) {
    ObjectNode changed = notes.deepCopy();
    images.stream().map(Reference::toString).forEach(changed.putArray("dependency_images")::add);
    return withNotes(changed);
  }

  /** Its own image, and those of the dependencies that its update creates. */
  public Stream<Reference> images() {
    return Stream.concat(Stream.of(image), dependencyImages().stream());
  }

  public List<Reference> dependencyImages() {
    return Json.strings(notes.path("dependency_images")).stream().map(Reference::parse).toList();
  }

  /** For a workload that starts from its tag, which must first get the image {@code id} back. */
  public Workload retaggedTo(Digest id) {
    return withNotes(notes.deepCopy().put("retag", id.toString()));
  }

  public Optional<Digest> imageToRetag() {
    return Digest.tryParse(note("retag"));
  }

  /** For a unit that systemd must restart without the units that require it. */
  public Workload withoutDependants() {
    return withNotes(notes.deepCopy().put("without_dependants", true));
  }

  public boolean restartsDependants() {
    return !notes.path("without_dependants").asBoolean();
  }

  public Workload startingFirst() {
    return withNotes(notes.deepCopy().put("start_first", true));
  }

  /** Whether its old containers serve until the new ones have passed the {@link Gate}. */
  public boolean startsFirst() {
    return notes.path("start_first").asBoolean();
  }

  /** The same workload, which is created from another tag than its container was. */
  public Workload movedTo(Reference tag) {
    return tag.equals(image)
        ? this
        : new Workload(
            kind, name, tag, running, notes.deepCopy().put("previous_tag", image.toString()), gate);
  }

  /** The same workload after its move to another tag was undone. */
  Workload movedBack() {
    ObjectNode before = notes.deepCopy().remove(List.of(NEXT, "previous_tag"));
    return new Workload(kind, name, oldName(), running, before, gate);
  }

  /** The name of the image that its containers had before the update. */
  public Reference oldName() {
    return Reference.tryParse(note("previous_tag")).orElse(image);
  }

  public boolean isPullable(Digest id) {
    return Json.strings(notes.path("pullable")).contains(id.toString());
  }

  public Workload withNotes(ObjectNode other) {
    return new Workload(kind, name, image, running, other, gate);
  }

  public Workload with(Gate other) {
    return new Workload(kind, name, image, running, notes, other);
  }

  /**
   * Whether the engine removes its container after a crash, so that only the notes can recreate it.
   */
  public boolean hasAutoRemove() {
    return kind == Kind.CONTAINER && notes.at("/request/HostConfig/AutoRemove").asBoolean();
  }

  /**
   * A copy without the container's settings, which hold secrets. The remaining notes are enough to
   * find the workload, and to restart a unit.
   *
   * @param mayFail whether it may need a {@code run} hook or its image after its container is gone
   */
  Workload withoutSettings(boolean mayFail) {
    List<String> kept =
        Stream.concat(
                IDENTIFYING_NOTES.stream(), Stream.of(ONE_OFF, IMAGE_BEFORE).filter(any -> mayFail))
            .toList();
    return withNotes(notes.deepCopy().retain(kept));
  }

  @Override
  public String toString() {
    return (kind == Kind.SWARM ? "service " : "container ") + name;
  }
}
