/** {@code doctor}: walks from the engine to an image, and names the step that fails. */
@NullMarked
package io.github.dockerdigest.doctor;

import org.jspecify.annotations.NullMarked;
