package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.ImageVersion;
import java.time.Instant;

/** Content that a tag has pointed at, and when this host first saw it. */
public record Candidate(ImageVersion version, Instant firstSeen) {}
