package io.github.dockerdigest.state;

import java.time.Duration;

/**
 * How an update protects its workloads.
 *
 * @param healthTimeout how long a health check may take to pass
 * @param settle how long a container without one must stay up
 * @param keep how many earlier images stay on the host
 */
public record Safeguards(Duration healthTimeout, Duration settle, boolean rollback, int keep) {}
