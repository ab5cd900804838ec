/**
 * Updates and rolls back each kind of workload: container, systemd unit, Compose or swarm service.
 */
@NullMarked
package io.github.dockerdigest.workload;

import org.jspecify.annotations.NullMarked;
