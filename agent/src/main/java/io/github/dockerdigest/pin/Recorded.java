package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.ErrorInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run did in git.
 *
 * @param commit its id, after any rebase
 * @param notes what the user should know, though nothing failed
 */
public record Recorded(
    @Nullable String commit, boolean pushed, List<String> notes, @Nullable ErrorInfo error) {
  static final Recorded NOTHING = new Recorded(null, false, List.of(), null);
}
