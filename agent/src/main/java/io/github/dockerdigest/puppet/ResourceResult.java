package io.github.dockerdigest.puppet;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.workload.Unhealthy;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The result of one resource, which docs/protocol.md calls a verdict.
 *
 * @param details only for Puppet's debug log, as they can hold a container's output
 * @param failureAfterRun fails the resource only at the end of the run
 * @param tentative whether only {@code apply} can tell if there is a change
 */
public record ResourceResult(
    Kind verdict,
    String message,
    List<String> warnings,
    List<String> details,
    @Nullable Digest localDigest,
    @Nullable Digest remoteDigest,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String failureAfterRun,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean tentative,
    @JsonUnwrapped WorkloadResults workloads) {

  /** No event, one change event, or a failed resource. */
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

  public static ResourceResult failure(AgentException error, List<String> warnings) {
    List<String> log = error instanceof Unhealthy unhealthy ? unhealthy.logLines() : List.of();
    String hint = log.isEmpty() ? "" : " (--debug shows the container's last log lines)";
    return new ResourceResult(
        Kind.FAIL,
        error.getMessage() + hint,
        warnings,
        log,
        null,
        null,
        null,
        false,
        WorkloadResults.NONE);
  }

  public static ResourceResult of(
      List<String> changes,
      List<String> warnings,
      @Nullable Digest local,
      @Nullable Digest remote) {
    Kind kind = changes.isEmpty() ? Kind.IN_SYNC : Kind.CHANGE;
    return new ResourceResult(
        kind,
        String.join("; ", changes),
        warnings,
        List.of(),
        local,
        remote,
        null,
        false,
        WorkloadResults.NONE);
  }

  /**
   * Delays the failure until the end of the run. Puppet skips the dependents of a failed resource,
   * and one of them may fix the container that is down.
   */
  ResourceResult failingAfterTheRun(AgentException error) {
    return new ResourceResult(
        verdict,
        message,
        warnings,
        details,
        localDigest,
        remoteDigest,
        error.getMessage(),
        tentative,
        workloads);
  }

  /**
   * For an update that a hook may still postpone. The module then applies it before it reports a
   * change, because Puppet cannot withdraw a reported change.
   */
  ResourceResult asTentative() {
    return new ResourceResult(
        verdict,
        message,
        warnings,
        details,
        localDigest,
        remoteDigest,
        failureAfterRun,
        true,
        workloads);
  }

  ResourceResult with(WorkloadResults results) {
    return new ResourceResult(
        verdict,
        message,
        warnings,
        details,
        localDigest,
        remoteDigest,
        failureAfterRun,
        tentative,
        results);
  }
}
