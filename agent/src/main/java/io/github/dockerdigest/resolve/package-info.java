/** From a tag to its content: the registry, behind a cache, with proof that it can be pulled. */
@NullMarked
package io.github.dockerdigest.resolve;

import org.jspecify.annotations.NullMarked;
