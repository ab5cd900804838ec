package io.github.dockerdigest.fleet;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.spec.Ensure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A node's part in the rollout of one image, as attributes of its Puppet resource. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Stage(
    @Nullable Ensure ensure,
    @Nullable Duration soak,
    @Nullable Boolean staged,
    @Nullable Boolean noop) {
  /** A pin has no rollout, and a mistyped name fails its own resource. */
  static final Stage NONE = new Stage(null, null, null, null);

  /** Keeps the image that the node has. */
  static final Stage PRESENT = new Stage(Ensure.parse("present"), null, true, null);

  /** Changes nothing. Where the image is missing, the resource fails. */
  static final Stage STILL = new Stage(PRESENT.ensure, null, true, true);

  static Stage canary(Duration soak) {
    return new Stage(Ensure.LATEST, soak, null, null);
  }

  static Stage at(Digest digest) {
    return new Stage(new Ensure(Ensure.State.DIGEST, digest), null, true, null);
  }
}
