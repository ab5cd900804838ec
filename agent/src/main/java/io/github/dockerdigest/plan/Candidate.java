package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.ImageVersion;
import java.time.Instant;

/** Content that a tag has had, and when this host first saw it. */
public record Candidate(ImageVersion release, Instant firstSeen) {}
