package io.github.dockerdigest.copy;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.resolve.Resolver;
import java.util.Optional;

/**
 * Copies images from one registry or repository to another. Errors are returned in the report
 * instead of being thrown.
 *
 * @param caller who requested the copy, for the history
 */
public record Copier(Resolver resolver, String caller, CopyProgress progress) {

  /** How much a run does. */
  public enum Mode {
    /** Only compares the two tags. */
    CHECK,
    /** Also finds out what would be sent. */
    DRY_RUN,
    COPY
  }

  /** The credentials for each side. If one is empty, Docker's own credentials are used. */
  public record Logins(Optional<Credentials> source, Optional<Credentials> target) {
    public static final Logins DOCKER = new Logins(Optional.empty(), Optional.empty());
  }

  /** Brings the target up to date, with Docker's own credentials. */
  public CopyReport copy(Copy copy) {
    return run(copy, Logins.DOCKER, Mode.COPY, false);
  }

  /**
   * With {@code recheck}, every blob and manifest is checked at the target even if the digests are
   * equal.
   */
  public CopyReport run(Copy copy, Logins logins, Mode mode, boolean recheck) {
    return new CopyRun(this, copy, logins, mode, recheck).report();
  }
}
