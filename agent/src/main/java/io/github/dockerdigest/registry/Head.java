package io.github.dockerdigest.registry;

import io.github.dockerdigest.image.Digest;
import java.util.Optional;

/**
 * What a tag points at.
 *
 * @param body the verified manifest, where it had to be fetched to learn the digest
 * @param endpoint the host that answered, which may be a mirror
 */
public record Head(Digest digest, Optional<byte[]> body, String endpoint) {}
