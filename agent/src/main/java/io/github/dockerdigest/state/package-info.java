/** The state directory: cached documents, what is known of each image, the journal and history. */
@NullMarked
package io.github.dockerdigest.state;

import org.jspecify.annotations.NullMarked;
