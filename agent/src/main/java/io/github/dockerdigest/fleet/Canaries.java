package io.github.dockerdigest.fleet;

import java.time.Instant;
import java.util.Map;

/**
 * The nodes that match the canary query, by certname.
 *
 * @param time when PuppetDB answered, on its own clock
 */
record Canaries(Map<String, Node> nodes, Instant time) {}
