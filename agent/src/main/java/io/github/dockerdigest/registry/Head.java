package io.github.dockerdigest.registry;

import io.github.dockerdigest.image.Digest;
import java.util.Optional;

/**
 * The result of a HEAD request for a tag: the digest that the tag points to.
 *
 * @param body the verified manifest, if it had to be downloaded to compute the digest
 * @param endpoint the host that responded, which may be a mirror
 */
public record Head(Digest digest, Optional<byte[]> body, String endpoint) {}
