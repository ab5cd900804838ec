/** The resident agent: its rounds, its socket, its HTTP port and what it tells the world. */
@NullMarked
package io.github.dockerdigest.daemon;

import org.jspecify.annotations.NullMarked;
