package io.github.dockerdigest.resolve;

import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import java.time.Instant;

/**
 * A tag with a higher version, which can be pulled.
 *
 * @param image the tag, without a digest
 * @param version the tag's digest, with its content on the wanted platforms; if all are wanted,
 *     only on the first
 */
public record NewerTag(Reference image, ImageVersion version, Instant created) {}
