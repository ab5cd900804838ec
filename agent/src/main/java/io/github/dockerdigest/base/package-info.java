/** Utilities for all packages: errors, deadlines, JSON, child processes and the environment. */
@NullMarked
package io.github.dockerdigest.base;

import org.jspecify.annotations.NullMarked;
