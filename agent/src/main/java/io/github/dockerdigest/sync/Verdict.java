package io.github.dockerdigest.sync;

import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.workload.Unhealthy;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What Puppet is to make of one resource.
 *
 * @param details for Puppet's debug log alone: they can hold a container's output
 */
public record Verdict(
    Kind verdict,
    String message,
    List<String> warnings,
    List<String> details,
    @Nullable Digest localDigest,
    @Nullable Digest remoteDigest) {

  /** No event, one event, or a failed resource. */
  public enum Kind {
    IN_SYNC,
    CHANGE,
    FAIL;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Verdict failure(AgentException failure, List<String> warnings) {
    List<String> log = failure instanceof Unhealthy unhealthy ? unhealthy.logLines() : List.of();
    String hint = log.isEmpty() ? "" : " (--debug shows the container's last log lines)";
    return new Verdict(Kind.FAIL, failure.getMessage() + hint, warnings, log, null, null);
  }

  public static Verdict of(
      List<String> changes,
      List<String> warnings,
      @Nullable Digest local,
      @Nullable Digest remote) {
    Kind kind = changes.isEmpty() ? Kind.IN_SYNC : Kind.CHANGE;
    return new Verdict(kind, String.join("; ", changes), warnings, List.of(), local, remote);
  }
}
