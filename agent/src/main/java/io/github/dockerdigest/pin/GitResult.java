package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.ErrorInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of committing and pushing.
 *
 * @param commit the commit's id, after any rebase
 * @param notes warnings for the user
 */
public record GitResult(
    @Nullable String commit, boolean pushed, List<String> notes, @Nullable ErrorInfo error) {
  static final GitResult NOTHING = new GitResult(null, false, List.of(), null);
}
