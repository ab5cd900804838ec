package io.github.dockerdigest.workload;

import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A Compose service that an edit has added to another's dependencies, and that has no container.
 *
 * @param platform null unless the service names one
 * @param mayPull false if its {@code pull_policy} forbids a pull
 */
public record NewDependency(Reference image, @Nullable Platform platform, boolean mayPull) {}
