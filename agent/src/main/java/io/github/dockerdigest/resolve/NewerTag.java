package io.github.dockerdigest.resolve;

import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import java.time.Instant;

/**
 * A tag with a higher version, which can be pulled.
 *
 * @param image the tag, without a digest
 * @param version with the content of the wanted platforms; of the first one if all are wanted
 */
public record NewerTag(Reference image, ImageVersion version, Instant created) {}
