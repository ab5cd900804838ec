package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Release;
import java.time.Instant;

/** Content that a tag has had, and when this host first saw it. */
public record Sighting(Release release, Instant firstSeen) {}
