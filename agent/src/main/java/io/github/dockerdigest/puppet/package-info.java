/** Turns Puppet resources into specs, and plans into resource results and facts. */
@NullMarked
package io.github.dockerdigest.puppet;

import org.jspecify.annotations.NullMarked;
