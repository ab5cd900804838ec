/**
 * The {@code pin} command: resolves the tags in files, edits their digests in place, and commits
 * the edits.
 */
@NullMarked
package io.github.dockerdigest.pin;

import org.jspecify.annotations.NullMarked;
