/** Brings images to their desired state, for every caller: observe, plan, execute, record. */
@NullMarked
package io.github.dockerdigest.reconcile;

import org.jspecify.annotations.NullMarked;
