package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.WireRequest;
import java.util.stream.Stream;

/** What the tests of restarts share. */
abstract class RestartTest extends LabTest {
  static final String STOP = "POST /containers/\\w+/stop.*";
  static final String START = "POST /containers/\\w+/start";

  @Override
  protected final void use(ImageStore store) {
    super.use(store);
    agent.env("DOCKER_DIGEST_SETTLE", "0s");
  }

  /** Brings the image and all its containers up to date, with detailed exit statuses. */
  Ran update(String... options) {
    return agent.json(updateCommand(options));
  }

  String[] updateCommand(String... options) {
    return Stream.concat(
            Stream.of("sync", app.latest(), "--restart", "--detailed-exitcodes"),
            Stream.of(options))
        .toArray(String[]::new);
  }

  /** Starts a container of the image without a network, which is most of the cost of a start. */
  String run(String name, String... options) {
    Stream<String> all = Stream.concat(Stream.of("--network=none"), Stream.of(options));
    return engine.run(name, app.latest(), all.toArray(String[]::new));
  }

  /** Pushes version 1, and runs it as {@code web}. */
  String runFirstVersion(String... options) {
    app.push(app.image("1"));
    return run("web", options);
  }

  TestImage exiting(String version) {
    return app.image(version).exiting();
  }

  void assertOnlyWebRuns(String version) {
    assertThat(engine.containerNames()).containsExactly("web");
    assertThat(engine.versionServedBy("web")).isEqualTo(version);
  }

  /** An update finds nothing to do, and leaves the engine alone. */
  Ran assertQuiet(String... options) {
    try (ScriptedServer proxy = proxyEngine()) {
      Ran ran = update(options).exits(0);
      assertThat(proxy.requests()).noneMatch(WireRequest::mutates);
      return ran;
    } finally {
      agent.env("DOCKER_HOST", engine.host());
    }
  }

  void write(String container, String file, String content) {
    engine.docker("exec", container, "sh", "-c", "echo \"$1\" >\"$2\"", "sh", content, file);
  }

  String read(String container, String file) {
    return engine.docker("exec", container, "cat", file);
  }
}
