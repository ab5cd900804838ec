package io.github.dockerdigest.api;

import static com.fasterxml.jackson.annotation.Nulls.FAIL;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.copy.Copier;
import io.github.dockerdigest.copy.CopyProgress;
import io.github.dockerdigest.copy.CopyReport;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.puppet.ResourceResult;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.spec.Caller;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Handles the requests {@code plan_copy} and {@code apply_copy}, which Puppet sends for a {@code
 * docker_image_copy} resource. The reply is called a verdict; see docs/protocol.md.
 */
final class CopyHandler {
  /** The request's {@code copy} field. */
  private record Request(
      @JsonSetter(nulls = FAIL) Reference source,
      @JsonSetter(nulls = FAIL) Reference target,
      @Nullable String platform,
      @Nullable String sourceUsername,
      @Nullable String sourcePassword,
      @Nullable String targetUsername,
      @Nullable String targetPassword,
      @Nullable String onError) {}

  private CopyHandler() {}

  static ResourceResult verdict(@Nullable JsonNode json, Resolver resolver, Copier.Mode mode) {
    try {
      Request request = Requests.bind(json, Request.class);
      Platform platform =
          Requests.parse("platform", request.platform(), Platform::parse).orElse(null);
      Copy copy = new Copy(request.source(), request.target(), platform);
      Copier.Logins logins =
          new Copier.Logins(
              Requests.credentials("source_", request.sourceUsername(), request.sourcePassword()),
              Requests.credentials("target_", request.targetUsername(), request.targetPassword()));
      boolean strict = Requests.failsOnError(request.onError());
      CopyReport report =
          new Copier(resolver, Caller.PUPPET.toString(), CopyProgress.SILENT)
              .run(copy, logins, mode, false);
      // If the target has the right digest, a plan can have failed only while it looked for
      // signatures that were added after the copy.
      boolean targetUsable =
          report.onlySourceFailed() || (mode == Copier.Mode.CHECK && report.isCurrent());
      return verdict(report, targetUsable && !strict);
    } catch (AgentException failure) {
      return ResourceResult.failure(failure, List.of());
    }
  }

  private static ResourceResult verdict(CopyReport report, boolean onlyWarn) {
    ErrorInfo error = report.error();
    if (error != null && !onlyWarn) {
      throw new AgentException(error.code(), error.message());
    }
    List<String> warnings = new ArrayList<>();
    if (report.detail() != null) {
      warnings.add("the source is flapping: " + report.detail());
    }
    if (error != null) {
      warnings.add("the target is unchanged: " + error.message());
    }
    return ResourceResult.of(
        report.changes(), warnings, report.targetDigest(), report.sourceDigest());
  }
}
