/**
 * The resident agent, {@code docker-digest serve}: periodic checks, the socket and the HTTP server.
 */
@NullMarked
package io.github.dockerdigest.daemon;

import org.jspecify.annotations.NullMarked;
