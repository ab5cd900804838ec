package io.github.dockerdigest.plan;

import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the history.
 *
 * @param by {@code puppet}, {@code command} or {@code resident}
 */
public record Event(
    Instant time,
    Reference image,
    Action action,
    @Nullable Digest from,
    @Nullable Digest to,
    String why,
    List<String> workloads,
    String by) {

  /** What happened. The names are public. */
  public enum Action {
    PULLED,
    UPDATED,
    RESTARTED,
    TAGGED,
    ROLLED_BACK,
    FAILED,
    REMOVED,
    UNQUARANTINED,
    COPIED;

    public boolean isFailure() {
      return this == ROLLED_BACK || this == FAILED;
    }

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Event endingAs(Action outcome, String because) {
    return new Event(time, image, outcome, from, to, because, workloads, by);
  }
}
