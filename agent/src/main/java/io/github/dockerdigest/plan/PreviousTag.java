package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;

/**
 * The tag that an image's workloads had before they were moved to it, and the image that they ran.
 */
public record PreviousTag(Reference name, Digest id) {}
