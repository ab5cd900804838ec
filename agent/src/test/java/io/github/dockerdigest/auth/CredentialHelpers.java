package io.github.dockerdigest.auth;

import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Shell scripts that stand in for {@code docker-credential-*} programs. */
public final class CredentialHelpers {
  private CredentialHelpers() {}

  public static void install(Path directory, String name, String script) {
    Path file = Lab.write(directory.resolve("docker-credential-" + name), "#!/bin/sh\n" + script);
    Unchecked.get(
        () -> Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------")));
  }
}
