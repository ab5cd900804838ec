package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.DeployState;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.Deployment;
import io.github.dockerdigest.plan.Retry;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.state.StoredUpdate.StoredSource;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link DeployState} on disk. That class and {@link Deployment} describe the fields. */
record StoredDeployed(
    List<StoredKept> kept,
    List<Digest> pulled,
    Map<String, Reference> servicesBefore,
    StoredDeployment last,
    @Nullable StoredRetry retry,
    List<StoredVersion> failedPins,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<StoredVersion> deferred) {
  record StoredKept(Reference name, Digest id) {}

  record StoredRetry(List<StoredVersion> versions, int attempts, Instant at) {}

  record StoredDeployment(
      @Nullable Digest tagged,
      List<StoredDeployedWorkload> workloads,
      List<StoredSource> fallbacks,
      List<StoredVersion> blamed,
      Map<String, String> policy) {
    static StoredDeployment of(Deployment last) {
      return new StoredDeployment(
          last.tagged(),
          last.workloads().stream().map(StoredDeployedWorkload::of).toList(),
          last.fallbacks().stream().map(StoredSource::of).toList(),
          StoredVersion.ofAll(last.blamed()),
          last.policy().values());
    }

    Deployment toDeployment() {
      return new Deployment(
          tagged,
          workloads.stream().map(StoredDeployedWorkload::toDeployed).toList(),
          fallbacks.stream().map(StoredSource::toSource).toList(),
          StoredVersion.toVersions(blamed),
          UpdatePolicy.parse(policy));
    }
  }

  record StoredDeployedWorkload(
      StoredWorkload workload,
      @Nullable Digest content,
      Instant since,
      @Nullable Instant probationUntil,
      boolean leftDown,
      @Nullable Instant probeFailingSince) {
    static StoredDeployedWorkload of(DeployedWorkload deployed) {
      return new StoredDeployedWorkload(
          StoredWorkload.of(deployed.workload()),
          deployed.content(),
          deployed.since(),
          deployed.probationUntil(),
          deployed.leftDown(),
          deployed.probeFailingSince());
    }

    DeployedWorkload toDeployed() {
      return new DeployedWorkload(
          workload.toWorkload(),
          content,
          requireNonNull(since),
          probationUntil,
          leftDown,
          probeFailingSince);
    }
  }

  static StoredDeployed of(DeployState deployed) {
    Retry retry = deployed.retry();
    return new StoredDeployed(
        deployed.kept().stream().map(each -> new StoredKept(each.name(), each.id())).toList(),
        deployed.pulled(),
        deployed.servicesBefore(),
        StoredDeployment.of(deployed.last()),
        retry.equals(Retry.NONE)
            ? null
            : new StoredRetry(StoredVersion.ofAll(retry.versions()), retry.attempts(), retry.at()),
        StoredVersion.ofAll(deployed.failedPins()),
        deployed.deferred().isEmpty() ? null : StoredVersion.ofAll(deployed.deferred()));
  }

  DeployState toDeployed() {
    return new DeployState(
        kept.stream().map(each -> new DeployState.Kept(each.name(), each.id())).toList(),
        List.copyOf(pulled),
        new LinkedHashMap<>(servicesBefore),
        last.toDeployment(),
        retry == null
            ? Retry.NONE
            : new Retry(
                StoredVersion.toVersions(retry.versions()),
                retry.attempts(),
                requireNonNull(retry.at())),
        StoredVersion.toVersions(failedPins),
        StoredVersion.toVersions(requireNonNullElse(deferred, List.of())));
  }
}
