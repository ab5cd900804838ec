/** What runs an image, and how each kind of owner moves it to new content and back. */
@NullMarked
package io.github.dockerdigest.workload;

import org.jspecify.annotations.NullMarked;
