package io.github.dockerdigest.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.Optional;

/**
 * One workload's part in an update.
 *
 * @param image what it is to run: a local tag, or for a swarm service {@code tag@digest}
 * @param running false for a stopped workload, which is replaced but not started
 * @param notes whatever its owner needs to go on after a crash
 */
public record Workload(Kind kind, String name, Reference image, boolean running, ObjectNode notes) {

  /** Who owns a workload, and so who restarts it. */
  public enum Kind {
    CONTAINER,
    SYSTEMD,
    COMPOSE,
    SWARM
  }

  /** Empty where there is no such note. */
  public String note(String key) {
    return Json.text(notes.path(key));
  }

  /** The image that the workload had before the update, if its owner has noted that. */
  public Optional<Digest> oldImage() {
    return Digest.tryParse(note("old_image"));
  }

  /** In words: as done, or as it would be. */
  public String describe(boolean done) {
    return running
        ? restartOf(name, done)
        : (done ? "replaced " : "would replace ") + name + ", which stays stopped";
  }

  public static String restartOf(String name, boolean done) {
    return (done ? "restarted " : "would restart ") + name;
  }

  /** For a workload that is stopped only because an earlier update failed. */
  public Workload started() {
    return new Workload(kind, name, image, true, notes);
  }
}
