/**
 * Applies {@code docker_image_digest} resources: turns each into an {@code ImageSpec}, and the
 * reconciler's plans into resource results and facts.
 */
@NullMarked
package io.github.dockerdigest.puppet;

import org.jspecify.annotations.NullMarked;
