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
 * One copy's result. Its fields are public, as JSON.
 *
 * @param image the target
 * @param reason set if the source's answer is not followed, as is {@code detail}
 * @param sourceDigest what the target should point at: with a platform, that platform's manifest
 * @param targetDigest what it points at, as the run left it
 * @param changes what was or would be done, for people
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

  /** Before the first attempt. */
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

  /** The source gave no answer, and the target still has an image. */
  public boolean onlySourceFailed() {
    return error != null && sourceDigest == null && targetDigest != null;
  }
}
