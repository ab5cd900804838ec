/**
 * The Engine API, on docker-java's transport. JSON stays a raw tree: the typed models drop fields
 * and throw on ordinary input.
 */
@NullMarked
package io.github.dockerdigest.engine;

import org.jspecify.annotations.NullMarked;
