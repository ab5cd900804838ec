package io.github.dockerdigest.api;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.copy.Copier;
import io.github.dockerdigest.copy.CopyProgress;
import io.github.dockerdigest.copy.CopyReport;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.sync.Host;
import io.github.dockerdigest.sync.Verdict;
import java.util.ArrayList;
import java.util.List;

/** Reads a COPY of the protocol, and gives the verdict on it. */
final class Copies {
  private Copies() {}

  static Verdict verdict(JsonNode json, Host host, Copier.Mode mode) {
    try {
      Fields fields = new Fields(json);
      Copy copy =
          new Copy(
              fields.required("source", Reference::parse),
              fields.required("target", Reference::parse),
              fields.value("platform", Platform::parse).orElse(null));
      Copier.Logins logins =
          new Copier.Logins(Resources.login(fields, "source_"), Resources.login(fields, "target_"));
      boolean strict = fields.choice("on_error", "fail", "warn").orElse(false);
      fields.requireNoOthers();
      CopyReport report =
          new Copier(host.resolver(), host.door(), CopyProgress.SILENT)
              .run(copy, logins, mode, false);
      // If the digests agree, a plan can only have failed in its search for later signatures.
      boolean targetServes =
          report.onlySourceFailed() || (mode == Copier.Mode.CHECK && report.isCurrent());
      return verdict(report, targetServes && !strict);
    } catch (AgentException failure) {
      return Verdict.failure(failure, List.of());
    }
  }

  private static Verdict verdict(CopyReport report, boolean tolerant) {
    ErrorInfo error = report.error();
    if (error != null && !tolerant) {
      throw new AgentException(error.kind(), error.message());
    }
    List<String> warnings = new ArrayList<>();
    if (report.detail() != null) {
      warnings.add("the source is flapping: " + report.detail());
    }
    if (error != null) {
      warnings.add("the target stays as it is: " + error.message());
    }
    return Verdict.of(report.changes(), warnings, report.targetDigest(), report.sourceDigest());
  }
}
