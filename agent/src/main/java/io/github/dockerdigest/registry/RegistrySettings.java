package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.UserDirectories;
import io.github.dockerdigest.base.Environment;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The agent's own registry settings.
 *
 * @param insecureRegistries each a {@code host[:port]} or a CIDR
 */
public record RegistrySettings(
    List<String> insecureRegistries, Path certsDir, Environment environment) {
  private static final Path DOCKER_CERTS = Path.of("/etc/docker/certs.d");

  /** With the default directory, those of rootless Docker and Podman are searched too. */
  List<Path> certsDirectories(String host) {
    Path user = UserDirectories.config(environment);
    Stream<Path> roots =
        certsDir.equals(DOCKER_CERTS)
            ? Stream.of(
                certsDir,
                user.resolve("docker/certs.d"),
                user.resolve("containers/certs.d"),
                Path.of("/etc/containers/certs.d"))
            : Stream.of(certsDir);
    return roots.map(root -> root.resolve(host)).toList();
  }
}
