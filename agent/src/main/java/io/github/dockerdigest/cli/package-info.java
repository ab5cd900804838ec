/** The command line. {@code Wiring} constructs the components, without an injection framework. */
@NullMarked
package io.github.dockerdigest.cli;

import org.jspecify.annotations.NullMarked;
