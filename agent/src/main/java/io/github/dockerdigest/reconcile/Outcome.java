package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run did for one image, or would do.
 *
 * @param changes as messages for the user. An update can make some changes and still fail
 * @param error null on success
 */
public record Outcome(List<String> changes, @Nullable AgentException error) {
  public static final Outcome NOTHING = new Outcome(List.of(), null);

  public static Outcome failed(AgentException error) {
    return new Outcome(List.of(), error);
  }

  Outcome then(Outcome later) {
    return new Outcome(
        Stream.concat(changes.stream(), later.changes.stream()).toList(),
        later.error == null ? error : later.error);
  }

  /** For an outcome of the {@link Monitor}: drops its error if the image has been updated since. */
  public Outcome supersededBy(List<String> laterChanges) {
    return laterChanges.isEmpty() ? this : new Outcome(changes, null);
  }

  /** The error's message, or else the changes. */
  public String summary() {
    return error == null ? String.join("; ", changes) : error.getMessage();
  }

  /** Throws the error, if there is one. */
  public List<String> requireSuccess() {
    if (error != null) {
      throw error;
    }
    return changes;
  }
}
