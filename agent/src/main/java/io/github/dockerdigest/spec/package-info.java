/** The desired state of an image, and the policy for its updates. */
@NullMarked
package io.github.dockerdigest.spec;

import org.jspecify.annotations.NullMarked;
