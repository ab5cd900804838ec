/** Digests in files: looking their tags up, editing them in place, and committing the edits. */
@NullMarked
package io.github.dockerdigest.pin;

import org.jspecify.annotations.NullMarked;
