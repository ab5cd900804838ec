package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.ImageVersion;
import java.time.Instant;

/**
 * An image version that a tag has pointed at, and that may still be deployed. Its minimum age
 * counts from {@code firstSeen}, when this host first saw it.
 */
public record Candidate(ImageVersion version, Instant firstSeen) {}
