package io.github.dockerdigest.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.CredentialHelpers;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each source of credentials, against a real registry and through a real pull. */
class RealLoginIT extends LabTest {
  private static final Credentials PASSWORD = TokenService.PASSWORD;

  private final Set<String> secrets = new HashSet<>(Set.of("planted", PASSWORD.encoded()));
  private final List<String> pulled = new ArrayList<>();

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void everySourceReachesThePullAndLeavesNoTrace() throws IOException {
    TokenService tokens = closeLater(new TokenService());
    LabRegistry real = closeLater(LabRegistry.shared().alsoServedWith(tokens.variables()));
    LabRegistry basic =
        closeLater(
            LabRegistry.shared().alsoServedWith(LabRegistry.basicAuth("ci", PASSWORD.password())));
    app.push(app.image("1"));
    String auth = PASSWORD.encoded();
    agent.dockerConfig(
        Lab.json(
            "{'auths':{'%s':{'auth':'%s'},'%s':{'username':'ci','password':'%s'},'%s':{'identitytoken':'%s'},'%s':{'registrytoken':'%s'}},"
                + "'credHelpers':{'%s':'password','%s':'identity'}}",
            newAddress(basic),
            auth,
            newAddress(real),
            PASSWORD.password(),
            newAddress(real),
            TokenService.IDENTITY_TOKEN,
            newAddress(real),
            tokens.issue(app.path()),
            newAddress(basic),
            newAddress(real)));
    helper("password", "ci", PASSWORD.password());
    helper("identity", "<token>", TokenService.IDENTITY_TOKEN);
    agent.env(
        "DOCKER_AUTH_CONFIG",
        Lab.json("{'auths':{'%s':{'auth':'%s'}}}", newAddress(basic), auth).toString());
    Lab.write(
        agent.home().resolve(".config/containers/auth.json"),
        Lab.json("{'auths':{'%s/team':{'auth':'%s'}}}", newAddress(real), auth).toString());

    Ran ran = syncWithDebugLog().succeeds();

    assertThat(pulled)
        .hasSize(8)
        .allSatisfy(image -> assertThat(engine.versionOf(image)).isEqualTo("1"));
    secrets.addAll(tokens.issued());
    String arguments = Files.readString(agent.home().resolve("arguments"));
    assertThat(arguments).contains("docker-credential-identity");
    assertThat(ran.stderr()).contains("login for");
    assertThat(ran.output() + arguments + state()).doesNotContain(secrets);
  }

  @Test
  void aRefusedOrBrokenLoginIsExplainedWithoutItsSecret() throws IOException {
    TokenService tokens = closeLater(new TokenService());
    LabRegistry real = closeLater(LabRegistry.shared().alsoServedWith(tokens.variables()));
    LabRegistry basic =
        closeLater(LabRegistry.shared().alsoServedWith(LabRegistry.basicAuth("ci", "other")));
    agent.dockerConfig(
        Lab.json(
            "{'auths':{'%s':{'auth':'%s'},'%s':{'identitytoken':'planted-old'},'%s':{'registrytoken':'planted-old'}},'credHelpers':{'%s':'failing','%s':'absent'}}",
            newAddress(basic),
            PASSWORD.encoded(),
            newAddress(real),
            newAddress(real),
            newAddress(basic),
            newAddress(real)));
    install("failing", "echo planted; echo planted >&2; exit 1");

    Ran ran = syncWithDebugLog().exits(1);

    assertThat(ran.images())
        .map(image -> image.at("/error/kind").asText())
        .hasSize(5)
        .containsOnly("unauthorized");
    assertThat(ran.stdout()).contains("docker-credential-failing", "docker-credential-absent");
    secrets.addAll(tokens.issued());
    assertThat(ran.output() + state()).doesNotContain(secrets);
  }

  @Test
  void aBrokenConfigJsonIsNamedAndDoesNotBlockAPublicImage() {
    app.push(app.image("1"));
    Lab.write(agent.home().resolve("docker/config.json"), "{\"auths\": planted");

    Ran ran = agent.start("sync", app.latest()).finish().succeeds();

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    assertThat(ran.stderr())
        .contains("config.json is not a valid JSON object")
        .doesNotContain(secrets);
  }

  /** In a JVM of its own, as only there does the log reach the captured stderr. */
  private Ran syncWithDebugLog() {
    return agent
        .start(
            Stream.concat(Stream.of("sync", "--json", "--debug"), pulled.stream())
                .toArray(String[]::new))
        .finish();
  }

  /** Another address of a registry, so that each source has a host of its own. */
  private String newAddress(LabRegistry registry) {
    String host =
        closeLater(new RawServer(client -> RawServer.relay(client, registry.host()))).host();
    pulled.add(host + "/" + app.path());
    return host;
  }

  /** While it runs, it notes the arguments of every process in the lab. */
  private void helper(String name, String user, String secret) {
    install(
        name,
        "cat /proc/[0-9]*/cmdline >>\"$HOME/arguments\"\necho '%s'"
            .formatted(Lab.json("{'Username':'%s','Secret':'%s'}", user, secret)));
  }

  private void install(String name, String script) {
    CredentialHelpers.install(agent.home().resolve("bin"), name, script);
    agent.env("PATH", agent.home().resolve("bin") + ":" + System.getenv("PATH"));
  }

  private String state() throws IOException {
    try (Stream<Path> files = Files.walk(agent.stateDirectory())) {
      List<String> contents =
          files
              .filter(Files::isRegularFile)
              .map(file -> new String(Unchecked.get(() -> Files.readAllBytes(file)), UTF_8))
              .toList();
      assertThat(contents).isNotEmpty();
      return String.join("\n", contents);
    }
  }
}
