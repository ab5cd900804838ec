package io.github.dockerdigest.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.AgentRunner;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Cosign;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestRepository;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A real registry and the real cosign, and no engine. The rule asks for {@link #SHOP}'s key. */
abstract class SignatureFixture {
  static final Cosign SHOP = Cosign.newKey("shop");
  static final Cosign OTHER = Cosign.newKey("other");

  final TestRepository app = new TestRepository(LabRegistry.shared());
  final AgentRunner agent = new AgentRunner("unix:///run/no-engine.sock");

  @BeforeEach
  final void requireShopsKey() {
    agent.settings(SHOP.settings(app));
  }

  @AfterEach
  final void close() {
    agent.close();
    app.close();
  }

  final void rule(String template, Object... arguments) {
    agent.settings("verify: {'%s': %s}".formatted(app.name(), template.formatted(arguments)));
  }

  final void assertResolves(Artifact expected, String... options) {
    assertThat(resolve(options).succeeds().image().path("remote_digest").asText())
        .isEqualTo(expected.digest());
  }

  final void assertUnverified(String... words) {
    assertFails(resolve(), "unverified", words);
  }

  static void assertFails(Ran ran, String kind, String... words) {
    assertThat(ran.status()).as("%s", ran).isNotZero();
    assertThat(ran.image().at("/error/kind").asText()).as("%s", ran).isEqualTo(kind);
    assertThat(ran.image().at("/error/message").asText()).contains(words);
  }

  final Ran resolve(String... options) {
    return agent.json(
        Stream.concat(Stream.of("resolve", app.latest()), Stream.of(options))
            .toArray(String[]::new));
  }

  /** What {@code doctor} says in one step, such as {@code ok: signed by key shop.pub}. */
  final String diagnosis(String name) {
    Ran ran = agent.json("doctor", app.latest());
    return Json.elements(ran.image().path("steps")).stream()
        .filter(step -> step.path("step").asText().equals(name))
        .map(step -> step.path("status").asText() + ": " + step.path("detail").asText())
        .findFirst()
        .orElseThrow(() -> new AssertionError("no step " + name + " in " + ran));
  }
}
