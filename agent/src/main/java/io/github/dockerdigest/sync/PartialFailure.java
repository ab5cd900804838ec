package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some workloads of an image were refused, whatever became of the others. */
final class PartialFailure extends AgentException {
  private final List<String> changes;

  PartialFailure(ErrorKind kind, String message, List<String> changes) {
    super(kind, message);
    this.changes = List.copyOf(changes);
  }

  /** What was done, or in a dry run would be, in spite of {@code failure}. */
  static List<String> changesDespite(@Nullable AgentException failure) {
    return failure instanceof PartialFailure partial ? partial.changes : List.of();
  }
}
