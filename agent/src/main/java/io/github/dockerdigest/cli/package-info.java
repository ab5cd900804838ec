/** The command line. The parts are wired together here, by hand. */
@NullMarked
package io.github.dockerdigest.cli;

import org.jspecify.annotations.NullMarked;
