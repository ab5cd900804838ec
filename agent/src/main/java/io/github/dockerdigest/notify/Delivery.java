package io.github.dockerdigest.notify;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.state.Outbox;
import io.github.dockerdigest.state.State;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends one {@link Receiver} its notifications from the {@link Outbox}, a queue on disk, in order.
 */
record Delivery(State state, Receiver receiver) {
  private static final Logger LOG = LoggerFactory.getLogger(Delivery.class);
  static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(10);
  private static final int ATTEMPT_LIMIT = 20;
  static final Duration AGE_LIMIT = Duration.ofHours(24);

  /**
   * No attempt starts with less time left: a message that times out may still arrive, and would
   * then be sent twice.
   */
  private static final Duration SHORTEST_ATTEMPT = Duration.ofSeconds(1);

  static void warn(Receiver receiver, Receiver.Failure failure, boolean dropped) {
    LOG.warn(
        "could not deliver a notification ({}), and {}; check {}",
        failure.cause(),
        dropped ? "dropped it" : "will try again",
        receiver.name());
  }

  /** Stops at the first failure. Returns whether no message is left. */
  boolean run(Deadline deadline) {
    if (next().isEmpty()) {
      return true;
    }
    Optional<Outbox.Held> lock = state.outbox().lockReceiver(receiver.name(), deadline);
    try {
      return lock.isPresent() && sendAll(deadline);
    } finally {
      lock.ifPresent(Outbox.Held::close);
    }
  }

  private boolean sendAll(Deadline deadline) {
    for (Optional<Outbox.Message> next = next(); next.isPresent(); next = next()) {
      Outbox.Message message = next.get();
      if (message.attempts() >= ATTEMPT_LIMIT
          || message.created().plus(AGE_LIMIT).isBefore(state.clock().instant())) {
        warn(receiver, new Receiver.Failure("too old, or too many attempts", true), true);
        replace(message, List.of());
      } else if (deadline.remaining().compareTo(SHORTEST_ATTEMPT) < 0
          || !attempt(message, deadline)) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether the message has left the outbox. */
  private boolean attempt(Outbox.Message message, Deadline deadline) {
    // Count the attempt before sending, so that a killed process or a full disk cannot cause
    // endless repeats.
    replace(message, List.of(message.attempted()));
    Optional<Receiver.Failure> failure =
        receiver.send(message.body(), Deadline.after(ATTEMPT_TIMEOUT).orSooner(deadline));
    boolean done =
        failure.isEmpty() || failure.get().permanent() || message.attempts() + 1 >= ATTEMPT_LIMIT;
    failure.ifPresent(cause -> warn(receiver, cause, done));
    if (done) {
      replace(message, List.of());
    }
    return done;
  }

  private Optional<Outbox.Message> next() {
    return state.outbox().read().messages().stream()
        .filter(message -> message.receiver().equals(receiver.name()))
        .findFirst();
  }

  private void replace(Outbox.Message old, List<Outbox.Message> others) {
    state
        .outbox()
        .update(
            stored ->
                stored.withMessages(
                    stored.messages().stream()
                        .flatMap(
                            each -> each.id().equals(old.id()) ? others.stream() : Stream.of(each))
                        .toList()));
  }
}
