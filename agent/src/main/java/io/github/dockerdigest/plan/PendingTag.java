package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A newer tag in an image's range, and what keeps the workloads from it.
 *
 * @param hold null unless a policy holds it
 * @param definedElsewhere whether someone must edit a file to adopt it
 * @param detail in words
 */
public record PendingTag(
    Reference tag, @Nullable Reason hold, boolean definedElsewhere, String detail) {

  /** For a move that is held, or that this run does not make. */
  public static PendingTag of(ImagePlan move) {
    Reference tag = move.spec().image();
    return TagMoves.holdOf(move)
        .map(
            hold ->
                new PendingTag(
                    tag, hold.reason(), false, tag.tag() + " is newer, and held: " + hold.detail()))
        .orElseGet(
            () ->
                new PendingTag(
                    tag,
                    null,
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
}
