package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Event.Action;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds rollback targets, and earlier rollbacks, in an image's history.
 *
 * @param deployments the events that changed which version is deployed, oldest first
 */
public record RollbackHistory(Reference image, List<Event> deployments) {
  /** The history has no field for it, so this prefix of {@link Event#why} is part of its format. */
  static final String BY_COMMAND = "by command";

  private static final Set<Action> FORWARD =
      Set.of(Action.PULLED, Action.UPDATED, Action.RESTARTED);

  public static RollbackHistory of(Reference image, List<Event> events) {
    return new RollbackHistory(
        image,
        events.stream()
            .filter(
                event ->
                    event.image().equals(image)
                        && (FORWARD.contains(event.action()) || event.action().isFailure()))
            .toList());
  }

  /** The last change, if the agent has made it to undo a failed update. */
  public Optional<Event> automaticRollback() {
    return last().filter(event -> event.action() == Action.ROLLED_BACK && !isByCommand(event));
  }

  /**
   * The digest that the agent replaced with {@code local}. Empty if it did not deploy {@code
   * local}.
   *
   * @param local null for the digest that it deployed last
   */
  public Optional<Digest> before(@Nullable Digest local) {
    Digest current = local == null ? last().map(Event::to).orElse(null) : local;
    return deployments.stream()
        .filter(
            event ->
                event.action() != Action.ROLLED_BACK
                    && Objects.equals(event.to(), current)
                    && !Objects.equals(event.from(), current))
        .reduce((older, newer) -> newer)
        .map(Event::from);
  }

  /** Whether the digest has been in use on this host. */
  public boolean hasRun(Digest digest) {
    return deployments.stream().flatMap(RollbackHistory::inUse).anyMatch(digest::equals);
  }

  /** An image that was only pulled or tagged, or whose update failed, may never have started. */
  private static Stream<@Nullable Digest> inUse(Event event) {
    boolean restarted = !event.workloads().isEmpty();
    return switch (event.action()) {
      case FAILED -> Stream.empty();
      case ROLLED_BACK ->
          restarted
              ? Stream.of(event.to(), isByCommand(event) ? event.from() : null)
              : Stream.empty();
      default -> Stream.of(event.from(), restarted ? event.to() : null);
    };
  }

  private static boolean isByCommand(Event event) {
    return event.why().startsWith(BY_COMMAND);
  }

  /**
   * The digest that the user's text for {@code rollback --to} refers to. A rollback overrides all
   * {@link Holds}, so the digest must be in this host's history.
   */
  public Digest find(String typed) {
    return Digest.among(
            typed,
            deployments.stream()
                .flatMap(event -> Stream.of(event.from(), event.to()))
                .filter(Objects::nonNull)
                .toList())
        .orElseThrow(
            () ->
                new AgentException(
                    ErrorCode.NO_PREVIOUS_IMAGE,
                    "%2$s is not in the history of %1$s; take a digest from `docker-digest history %1$s`"
                        .formatted(image.familiar(), Text.quoted(typed))));
  }

  private Optional<Event> last() {
    return deployments.stream().reduce((older, newer) -> newer);
  }
}
