/** Pulls images, and runs the steps of an update with a journal. */
@NullMarked
package io.github.dockerdigest.execute;

import org.jspecify.annotations.NullMarked;
