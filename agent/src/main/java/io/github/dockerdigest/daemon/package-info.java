/** The resident agent: periodic checks, the socket, the HTTP server and notifications. */
@NullMarked
package io.github.dockerdigest.daemon;

import org.jspecify.annotations.NullMarked;
