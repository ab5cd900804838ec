/**
 * Makes a tag in one registry follow a tag in another. {@code Copier} compares the two, {@code
 * ArtifactGraph} is all that belongs to the source's digest, and {@code CopyPlan} the part of it
 * that the target lacks.
 */
@NullMarked
package io.github.dockerdigest.copy;

import org.jspecify.annotations.NullMarked;
