/**
 * What compilers ask, and what PuppetDB knows of the fleet; {@code docs/fleet.md} has the rules.
 */
@NullMarked
package io.github.dockerdigest.fleet;

import org.jspecify.annotations.NullMarked;
