/** Finds the places in a file's text that name images, with a finder for each kind of file. */
@NullMarked
package io.github.dockerdigest.sites;

import org.jspecify.annotations.NullMarked;
