package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A newer tag in an image's range, and what keeps the workloads from it.
 *
 * @param decision of the move; null if no workload can move
 * @param definedElsewhere whether someone must edit a file to adopt it
 * @param detail in words
 */
public record PendingTag(
    Reference tag, @Nullable Decision decision, boolean definedElsewhere, String detail) {

  /** For a move that is held, or that this run does not make. */
  public static PendingTag of(ImagePlan move) {
    Reference tag = move.spec().image();
    return TagMoves.holdOf(move)
        .map(
            hold ->
                new PendingTag(
                    tag, hold, false, tag.tag() + " is newer, and held: " + hold.detail()))
        .orElseGet(
            () ->
                new PendingTag(
                    tag,
                    move.tag().decision(),
                    false,
                    tag.tag()
                        + " is newer; "
                        + (move.tag().decision().skipped()
                            ? move.tag().decision().detail()
                            : "`docker-digest sync --restart` moves to it")));
  }

  /** {@code owner} has the tag in its definition, such as a Compose project. */
  public static PendingTag definedIn(Reference tag, String owner) {
    return new PendingTag(
        tag,
        null,
        true,
        "%s is newer; write it in %s, or let `docker-digest pin --track` or docker_image_digest::newest do that"
            .formatted(tag.tag(), owner));
  }

  public static PendingTag unused(Reference tag) {
    return new PendingTag(tag, null, false, tag.tag() + " is newer");
  }

  /** Null unless a policy holds it. */
  public @Nullable Reason hold() {
    return decision != null && decision.status() == Status.HELD ? decision.reason() : null;
  }
}
