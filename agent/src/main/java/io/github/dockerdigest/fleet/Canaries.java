package io.github.dockerdigest.fleet;

import java.time.Instant;
import java.util.Map;

/**
 * The nodes that get a new image first in a staged rollout, by certname.
 *
 * @param time when PuppetDB answered, on its own clock
 */
record Canaries(Map<String, Node> nodes, Instant time) {}
