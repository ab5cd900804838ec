/** What the packages say about the command line. It runs at build time, and is not in the jar. */
@NullMarked
package io.github.dockerdigest.packaging;

import org.jspecify.annotations.NullMarked;
