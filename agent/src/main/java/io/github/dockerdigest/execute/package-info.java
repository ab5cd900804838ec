/** Pulls images, and runs the steps of an update while recording its progress in a journal. */
@NullMarked
package io.github.dockerdigest.execute;

import org.jspecify.annotations.NullMarked;
