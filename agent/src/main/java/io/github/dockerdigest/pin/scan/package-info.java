/** Finds the image references in a file's text. Each file format has its own finder. */
@NullMarked
package io.github.dockerdigest.pin.scan;

import org.jspecify.annotations.NullMarked;
