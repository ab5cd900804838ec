/**
 * Decides what to pull, restart, hold back or roll back, without any I/O: a spec and the observed
 * state go in, and a plan comes out.
 */
@NullMarked
package io.github.dockerdigest.plan;

import org.jspecify.annotations.NullMarked;
