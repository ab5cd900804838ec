/** The {@code doctor} command, which finds the step that fails between this host and an image. */
@NullMarked
package io.github.dockerdigest.doctor;

import org.jspecify.annotations.NullMarked;
