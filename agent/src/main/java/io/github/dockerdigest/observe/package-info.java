/** Reads the engine, the registries and the stored state for the planner. */
@NullMarked
package io.github.dockerdigest.observe;

import org.jspecify.annotations.NullMarked;
