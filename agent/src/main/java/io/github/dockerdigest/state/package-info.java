/** The state directory: cached manifests, a record for each image, the journal and the history. */
@NullMarked
package io.github.dockerdigest.state;

import org.jspecify.annotations.NullMarked;
