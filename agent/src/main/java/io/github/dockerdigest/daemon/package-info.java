/** The resident agent: periodic checks, the socket and the HTTP server. */
@NullMarked
package io.github.dockerdigest.daemon;

import org.jspecify.annotations.NullMarked;
