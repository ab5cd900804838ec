/** Immutable values: references, digests, platforms, manifests and content. */
@NullMarked
package io.github.dockerdigest.image;

import org.jspecify.annotations.NullMarked;
