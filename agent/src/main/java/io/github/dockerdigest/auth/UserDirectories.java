package io.github.dockerdigest.auth;

import io.github.dockerdigest.base.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where rootless Docker and Podman keep a user's files. */
public final class UserDirectories {
  private UserDirectories() {}

  public static Path config(Environment environment) {
    return environment
        .get("XDG_CONFIG_HOME")
        .map(Path::of)
        .orElseGet(() -> environment.home().resolve(".config"));
  }

  public static Path runtime(Environment environment) {
    return environment
        .get("XDG_RUNTIME_DIR")
        .map(Path::of)
        .orElseGet(() -> Path.of("/run/user", uid()));
  }

  /**
   * Without {@code /proc} this returns a placeholder that matches no directory. That is harmless,
   * as Podman cannot run without {@code /proc}.
   */
  static String uid() {
    try {
      return Files.getAttribute(Path.of("/proc/self"), "unix:uid").toString();
    } catch (IOException e) {
      return "unknown";
    }
  }
}
