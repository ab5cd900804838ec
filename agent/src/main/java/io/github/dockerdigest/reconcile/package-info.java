/** The one flow of every caller: observe, plan, execute, record. */
@NullMarked
package io.github.dockerdigest.reconcile;

import org.jspecify.annotations.NullMarked;
