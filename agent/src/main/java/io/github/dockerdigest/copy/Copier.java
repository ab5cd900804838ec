package io.github.dockerdigest.copy;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.resolve.Resolver;
import java.util.Optional;

/** The entry point. It throws nothing: a failure is the report's {@code error}. */
public record Copier(Resolver resolver, String caller, CopyProgress progress) {

  /** How far a run goes. */
  public enum Mode {
    /** Compares the two tags, and no more. */
    CHECK,
    /** Also finds out what would be sent. */
    DRY_RUN,
    COPY
  }

  /** The login for each side. Where one is empty, Docker's own is used. */
  public record Logins(Optional<Credentials> source, Optional<Credentials> target) {
    public static final Logins DOCKER = new Logins(Optional.empty(), Optional.empty());
  }

  /** Brings the target up to date, with Docker's own credentials. */
  public CopyReport copy(Copy copy) {
    return run(copy, Logins.DOCKER, Mode.COPY, false);
  }

  /** With {@code recheck}, equal digests are not taken as proof that the target has it all. */
  public CopyReport run(Copy copy, Logins logins, Mode mode, boolean recheck) {
    return new CopyRun(this, copy, logins).report(mode, recheck);
  }
}
