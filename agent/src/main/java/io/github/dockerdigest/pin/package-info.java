/** Digests in files: finding references, editing them in place, and committing the edits. */
@NullMarked
package io.github.dockerdigest.pin;

import org.jspecify.annotations.NullMarked;
