/** The requests and replies between Puppet and the agent. See {@code docs/protocol.md}. */
@NullMarked
package io.github.dockerdigest.api;

import org.jspecify.annotations.NullMarked;
