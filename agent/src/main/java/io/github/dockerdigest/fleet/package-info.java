/**
 * Resolves tags for Puppet's catalog compilers, decides staged rollouts, and reports on the nodes
 * in PuppetDB. See docs/fleet.md.
 */
@NullMarked
package io.github.dockerdigest.fleet;

import org.jspecify.annotations.NullMarked;
