/** The use cases on a host's images: observe, decide, act and record. */
@NullMarked
package io.github.dockerdigest.sync;

import org.jspecify.annotations.NullMarked;
