package io.github.dockerdigest.pin;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.pin.scan.Occurrence;
import io.github.dockerdigest.plan.Reason;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The {@code pin} command's result for one image reference, or for a whole file. Its fields are
 * JSON output.
 *
 * @param image fully qualified and without the digest, or as written if it is not a valid reference
 * @param newTag set only if the tag moves
 */
public record PinResult(
    String file,
    @Nullable Integer line,
    @Nullable String image,
    State status,
    @Nullable Digest oldDigest,
    @Nullable Digest newDigest,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String newTag,
    @Nullable String detail,
    @Nullable ErrorInfo error) {

  /** The names are JSON output. */
  public enum State {
    CURRENT,
    OUTDATED,
    UPDATED,
    HELD,
    SKIPPED,
    UNKNOWN;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static PinResult skippedFile(String file, String reason) {
    return new PinResult(file, null, null, State.SKIPPED, null, null, null, reason, null);
  }

  static PinResult failedFile(String file, AgentException failure) {
    return new PinResult(
        file, null, null, State.UNKNOWN, null, null, null, null, ErrorInfo.of(failure));
  }

  static PinResult of(ScannedFile scanned, Occurrence occurrence, PinResolver.Outcome outcome) {
    Reference image = occurrence.image();
    return new PinResult(
        scanned.file().name(),
        scanned.source().lineAt(occurrence.slot().start()),
        image == null
            ? occurrence.name().isEmpty() ? null : occurrence.name()
            : image.repository() + (image.tag() == null ? "" : ":" + image.tag()),
        outcome.status(),
        image == null ? null : image.digest(),
        outcome.update() == null ? null : outcome.update().to(),
        outcome.update() == null ? null : outcome.update().newTag(),
        outcome.detail(),
        outcome.error() == null ? null : ErrorInfo.of(outcome.error()));
  }

  /** A pin is held only if its tag is flapping (alternating between digests). */
  @JsonProperty
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public @Nullable Reason reason() {
    return status == State.HELD ? Reason.FLAPPING : null;
  }

  /** Whether the reference was edited, or is due to be. */
  public boolean changes() {
    return newDigest != null || newTag != null;
  }

  /** The location as {@code file:line}. */
  public String location() {
    return Text.printable(file) + (line == null ? "" : ":" + line);
  }
}
