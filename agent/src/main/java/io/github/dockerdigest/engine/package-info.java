/**
 * The Engine API, on OkHttp. JSON stays a raw tree: docker-java's typed models drop fields and
 * throw on ordinary input.
 */
@NullMarked
package io.github.dockerdigest.engine;

import org.jspecify.annotations.NullMarked;
