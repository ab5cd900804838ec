package io.github.dockerdigest.fleet;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Ensure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The attributes that a staged rollout sets on one node's {@code docker_image_digest} resource.
 * Null leaves an attribute as it is.
 *
 * @param soak set only on a canary: how long it must run an image before other nodes get it
 * @param staged whether the rollout chose {@code ensure}, and not the user
 * @param promoted a newer tag that the node should move to, with its digest
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Stage(
    @Nullable Ensure ensure,
    @Nullable Duration soak,
    @Nullable Boolean staged,
    @Nullable Boolean noop,
    @Nullable Reference promoted) {
  /**
   * Sets nothing: for an image with a digest, and for an invalid name, which then fails only its
   * own resource.
   */
  static final Stage NONE = new Stage(null, null, null, null, null);

  /** Keeps the image that the node has. */
  static final Stage PRESENT = new Stage(Ensure.parse("present"), null, true, null, null);

  /** Changes nothing. If the image is missing, the resource fails. */
  static final Stage NO_CHANGE = new Stage(PRESENT.ensure, null, true, true, null);

  static Stage canary(Duration soak) {
    return new Stage(Ensure.LATEST, soak, null, null, null);
  }

  static Stage at(Digest digest) {
    return new Stage(new Ensure(Ensure.State.DIGEST, digest), null, true, null, null);
  }

  /**
   * {@code newer} is a tag with its digest. {@code ensure} still applies to the tag in the Puppet
   * manifest.
   */
  Stage movingTo(@Nullable Reference newer) {
    return new Stage(ensure, soak, staged, noop, newer);
  }
}
