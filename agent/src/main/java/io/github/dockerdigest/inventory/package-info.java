/** The containers, services and images of a host, as values. */
@NullMarked
package io.github.dockerdigest.inventory;

import org.jspecify.annotations.NullMarked;
