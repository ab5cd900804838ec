package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.VersionRange;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A newer tag in the version range that an image tracks, and why its workloads do not run it yet.
 *
 * @param decision the decision on moving the workloads to that tag; null if none can move
 * @param definedElsewhere whether someone must edit a file, such as a Compose file, to adopt the
 *     tag
 * @param detail the explanation for the user
 * @param flags the command-line flags that a later command needs to choose the same tag, each
 *     preceded by a space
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

  /** For a tag that must be changed in {@code owner}, such as the files of a Compose project. */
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

  /** Why the move is held; null if it is not. */
  public @Nullable Reason hold() {
    return decision != null && decision.status() == Status.HELD ? decision.reason() : null;
  }
}
