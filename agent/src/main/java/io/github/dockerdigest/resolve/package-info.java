/** Resolves a tag to a digest that can be pulled. Start at {@code Resolver}. */
@NullMarked
package io.github.dockerdigest.resolve;

import org.jspecify.annotations.NullMarked;
