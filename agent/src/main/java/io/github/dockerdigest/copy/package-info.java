/**
 * Keeps a tag in one registry pointing to the same digest as a tag in another. {@code CopyRun}
 * compares the two tags, {@code ArtifactGraph} collects everything that belongs to the source's
 * digest, and {@code CopyPlan} sends the part that the target is missing.
 */
@NullMarked
package io.github.dockerdigest.copy;

import org.jspecify.annotations.NullMarked;
