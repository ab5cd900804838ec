/** The requests and replies between Puppet and the agent; {@code docs/protocol.md} has them. */
@NullMarked
package io.github.dockerdigest.api;

import org.jspecify.annotations.NullMarked;
