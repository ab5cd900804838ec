/** Pure decisions: observations, policy and the time go in; a status and a target come out. */
@NullMarked
package io.github.dockerdigest.plan;

import org.jspecify.annotations.NullMarked;
