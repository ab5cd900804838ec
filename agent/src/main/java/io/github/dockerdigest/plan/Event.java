package io.github.dockerdigest.plan;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Intervention;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the log that {@code docker-digest history} shows.
 *
 * @param from what ran before the event
 * @param to what ran after it
 * @param by {@code puppet}, {@code command} or {@code resident}
 * @param user who ran the command, if one did
 * @param logLines the last output of a failed workload and of its checks, which can hold secrets
 */
@JsonPropertyOrder({"time", "image"})
public record Event(
    Instant time,
    @JsonIgnore Reference image,
    Action action,
    @Nullable Digest from,
    @Nullable Digest to,
    String why,
    List<String> workloads,
    String by,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String user,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> logLines) {

  /** The image of an event that concerns the whole host. No registry can have this name. */
  public static final Reference ALL_IMAGES = Reference.parse("docker-digest.invalid/all");

  public Event(
      Instant time,
      Reference image,
      Action action,
      @Nullable Digest from,
      @Nullable Digest to,
      String why,
      List<String> workloads,
      String by) {
    this(time, image, action, from, to, why, workloads, by, null, List.of());
  }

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
    APPROVED,
    FROZEN,
    UNFROZEN,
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

  /** The image as JSON has it: {@code *} for the whole host. */
  @JsonProperty("image")
  public String subject() {
    return image.equals(ALL_IMAGES) ? "*" : image.toString();
  }

  public Event by(Intervention command) {
    return new Event(
        time,
        image,
        action,
        from,
        to,
        command.explain(why),
        workloads,
        by,
        command.user(),
        logLines);
  }

  Event withLogLines(List<String> added) {
    return new Event(
        time,
        image,
        action,
        from,
        to,
        why,
        workloads,
        by,
        user,
        Stream.concat(logLines.stream(), added.stream()).toList());
  }

  Event withWorkloads(List<String> names) {
    return new Event(time, image, action, from, to, why, names, by, user, logLines);
  }

  /** {@code undone} is true if the update's workloads were moved back. */
  Event failedAs(Action outcome, boolean undone, String because, List<String> output) {
    return new Event(
            time,
            image,
            outcome,
            undone ? to : from,
            undone ? from : to,
            because,
            workloads,
            by,
            user,
            logLines)
        .withLogLines(output);
  }
}
