package io.github.dockerdigest.copy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of one copy. Its fields are JSON output.
 *
 * @param image the target
 * @param reason set, together with {@code detail}, if the source tag is flapping (alternating
 *     between digests)
 * @param sourceDigest what the target should point to; with a platform, that platform's manifest
 * @param targetDigest what the target points to after the run
 * @param changes descriptions of what was or would be done
 */
public record CopyReport(
    Reference image,
    Reference source,
    @Nullable Platform platform,
    Status status,
    @Nullable Reason reason,
    @Nullable String detail,
    @Nullable Digest sourceDigest,
    @Nullable Digest targetDigest,
    BlobCounts blobs,
    List<String> changes,
    @Nullable ErrorInfo error) {

  /** The report for a copy that has not been attempted yet. */
  public static CopyReport untried(Copy copy) {
    return new CopyReport(
        copy.target(),
        copy.source(),
        copy.platform(),
        Status.UNKNOWN,
        null,
        null,
        null,
        null,
        BlobCounts.NONE,
        List.of(),
        null);
  }

  /** Whether the target has the digest that it should have. */
  @JsonIgnore
  public boolean isCurrent() {
    return status == Status.CURRENT || status == Status.HELD;
  }

  /** Whether the source could not be resolved while the target still has an image. */
  public boolean onlySourceFailed() {
    return error != null && sourceDigest == null && targetDigest != null;
  }
}
