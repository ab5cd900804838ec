package io.github.dockerdigest.pin;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.sites.Site;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What became of one reference, or of a whole file. Its fields are public, as JSON.
 *
 * @param image fully qualified and without the digest, or as written where that is no reference
 */
public record Entry(
    String file,
    @Nullable Integer line,
    @Nullable String image,
    State status,
    @Nullable Digest oldDigest,
    @Nullable Digest newDigest,
    @Nullable String detail,
    @Nullable ErrorInfo error) {

  /** The names are public. */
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

  static Entry skippedFile(String file, String reason) {
    return new Entry(file, null, null, State.SKIPPED, null, null, reason, null);
  }

  static Entry failedFile(String file, AgentException failure) {
    return new Entry(file, null, null, State.UNKNOWN, null, null, null, ErrorInfo.of(failure));
  }

  static Entry at(
      Document document,
      Site site,
      State status,
      @Nullable Digest newDigest,
      @Nullable String detail,
      @Nullable AgentException failure) {
    Reference image = site.image();
    return new Entry(
        document.file().name(),
        document.source().lineAt(site.slot().start()),
        image == null
            ? site.name().isEmpty() ? null : site.name()
            : image.repository() + (image.tag() == null ? "" : ":" + image.tag()),
        status,
        image == null ? null : image.digest(),
        newDigest,
        detail,
        failure == null ? null : ErrorInfo.of(failure));
  }

  /** Only a flapping tag holds a pin. */
  @JsonProperty
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public @Nullable Reason reason() {
    return status == State.HELD ? Reason.FLAPPING : null;
  }

  /** {@code file:line}, as editors read it. */
  public String place() {
    return Text.printable(file) + (line == null ? "" : ":" + line);
  }
}
