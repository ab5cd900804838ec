package io.github.dockerdigest.fleet;

import java.time.Instant;
import java.util.Map;

/**
 * The nodes that a query picked, by certname.
 *
 * @param time when PuppetDB answered, by its own clock
 */
record Canaries(Map<String, Node> nodes, Instant time) {}
