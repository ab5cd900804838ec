package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.VersionRange;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A newer tag in an image's range, and what keeps the workloads from it.
 *
 * @param decision of the move; null if no workload can move
 * @param definedElsewhere whether someone must edit a file to adopt it
 * @param detail in words
 * @param flags those that a later command needs to choose the same tag, each after a space
 */
public record PendingTag(
    Reference tag,
    @Nullable Decision decision,
    boolean definedElsewhere,
    String detail,
    String flags) {

  /** For a move that is held, or that this run does not make. */
  public static PendingTag of(ImagePlan move, UpdatePolicy rangeFlags) {
    Reference tag = move.spec().image();
    String flags =
        VersionRange.KEYS.stream()
            .flatMap(key -> rangeFlags.find(key).map(value -> flag(key, value.toString())).stream())
            .collect(Collectors.joining());
    Optional<Decision> hold = TagMoves.holdOf(move);
    Decision decision = hold.orElse(move.tag().decision());
    String advice =
        decision.skipped()
            ? decision.detail()
            : "`docker-digest sync --restart" + flags + "` moves to it";
    String detail = hold.isPresent() ? ", and held: " + decision.detail() : "; " + advice;
    return new PendingTag(tag, decision, false, tag.tag() + " is newer" + detail, flags);
  }

  private static String flag(PolicyKey<?> key, String value) {
    return " --%s=%s"
        .formatted(
            key.name(),
            value.matches("[\\w.-]+") ? value : "'" + value.replace("'", "'\\''") + "'");
  }

  /** {@code owner} has the tag in its definition, such as a Compose project. */
  public static PendingTag definedIn(Reference tag, String owner) {
    return new PendingTag(
        tag,
        null,
        true,
        "%s is newer; write it in %s, or let `docker-digest pin --track` or docker_image_digest::newest do that"
            .formatted(tag.tag(), owner),
        "");
  }

  public static PendingTag unused(Reference tag) {
    return new PendingTag(tag, null, false, tag.tag() + " is newer", "");
  }

  /** Null unless a policy holds it. */
  public @Nullable Reason hold() {
    return decision != null && decision.status() == Status.HELD ? decision.reason() : null;
  }
}
