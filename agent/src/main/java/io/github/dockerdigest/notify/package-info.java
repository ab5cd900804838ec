/** Notifications, from the command line, Puppet and the resident agent. */
@NullMarked
package io.github.dockerdigest.notify;

import org.jspecify.annotations.NullMarked;
