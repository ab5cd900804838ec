/** The settings, from flags, the environment and the file, in that order of precedence. */
@NullMarked
package io.github.dockerdigest.settings;

import org.jspecify.annotations.NullMarked;
