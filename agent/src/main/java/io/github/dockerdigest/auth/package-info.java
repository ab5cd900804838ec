/** Finds the credentials and certificates that Docker would use. */
@NullMarked
package io.github.dockerdigest.auth;

import org.jspecify.annotations.NullMarked;
