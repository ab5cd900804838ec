package io.github.dockerdigest.pin;

import io.github.dockerdigest.lab.AgentRunner;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestRepository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** A real registry, a folder and real git, and no engine. */
abstract class PinFixture {
  final TestRepository app = new TestRepository(LabRegistry.shared());
  final AgentRunner agent = new AgentRunner("unix:///run/no-engine.sock");
  final Path folder = Lab.directory("files");

  @AfterEach
  final void close() {
    agent.close();
    app.close();
  }

  final String pin(Artifact artifact) {
    return app.latest() + "@" + artifact.digest();
  }

  final Path write(String name, String text) {
    return Lab.write(folder.resolve(name), text);
  }

  final String read(String name) throws IOException {
    return Files.readString(folder.resolve(name));
  }

  /** Runs {@code pin} on the folder. */
  final Ran run(String... options) {
    return agent.run(
        Stream.concat(Stream.of("pin", folder.toString()), Stream.of(options))
            .toArray(String[]::new));
  }

  final String git(String... arguments) {
    return git(folder, arguments);
  }

  static String git(Path directory, String... arguments) {
    List<String> command = new ArrayList<>(List.of("git", "-C", directory.toString()));
    command.addAll(List.of(arguments));
    return new Child(command, Map.of("GIT_CONFIG_GLOBAL", "/dev/null"))
        .finish()
        .succeeds()
        .stdout();
  }
}
