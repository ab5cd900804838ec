package io.github.dockerdigest.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.lab.Lab;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeychainTest {
  private static final String SECRET = "planted-secret";
  private static final String APP = "registry.example:5000/team/app";

  @TempDir Path home;
  private final Map<String, String> variables = new HashMap<>();

  @BeforeEach
  void isolate() {
    variables.put("HOME", home.toString());
    variables.put("XDG_RUNTIME_DIR", home.resolve("run").toString());
    variables.put("PATH", home.resolve("bin") + ":/usr/bin:/bin");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://index.docker.io/v1/",
        "https://index.docker.io/v1",
        "index.docker.io",
        "index.docker.io/v1/",
        "docker.io",
        "https://docker.io",
        "registry-1.docker.io",
        "https://registry-1.docker.io/v2/",
        "registry.hub.docker.com"
      })
  void findsDockerHubsLoginUnderAllItsNames(String stored) {
    docker("{'auths':{'%s':{'auth':'%s'}}}", stored, auth("hub"));

    assertThat(
            List.of(
                "nginx",
                "docker.io/team/app",
                "index.docker.io/library/nginx",
                "registry-1.docker.io/library/nginx"))
        .allSatisfy(image -> assertThat(user(image)).isEqualTo("hub"));
    assertThat(find("docker.io.example/team/app")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "registry.example:5000, true",
    "https://registry.example:5000/v1/, true",
    "http://Registry.Example:5000, true",
    "registry.example:5000/team, true",
    "registry.example:5000/team/app, true",
    "registry.example:5000/tea, false",
    "registry.example:5000/other, false",
    "registry.example, false",
    "registry.example:500, false",
    "example:5000, false",
    "'', false"
  })
  void usesALoginOnlyIfItsNameMatchesTheImage(String stored, boolean covers) {
    docker("{'auths':{'%s':{'auth':'%s'}}}", stored, auth("ci"));

    assertThat(find(APP).isPresent()).isEqualTo(covers);
  }

  @Test
  void prefersTheLongestPathAndThenDockersOwnSpelling() {
    docker(
        "{'auths':{'https://a.example':{'auth':'%s'},'a.example':{'auth':'%s'},'a.example/team':{'auth':'%s'}}}",
        auth("loose"), auth("exact"), auth("team"));

    assertThat(user("a.example/team/app")).isEqualTo("team");
    assertThat(user("a.example/other/app")).isEqualTo("exact");
  }

  @Test
  void skipsPlaceholdersAndTheTokensOfAWebLogin() {
    docker(
        "{'auths':{'https://index.docker.io/v1/':{},'https://index.docker.io/v1/access-token':{'auth':'%s'}}}",
        auth("web"));

    assertThat(find("nginx")).isEmpty();
  }

  @Test
  void readsEveryFieldOfAnEntry() {
    docker(
        "{'auths':{'a.example':{'username':'u','password':'p','identitytoken':'i','registrytoken':'r'},"
            + "'b.example':{'username':'stale','auth':'%s'}}}",
        Credentials.basic("u", "pä:ss\0").encoded());

    assertThat(find("a.example/app")).contains(new Credentials("u", "p", "i", "r"));
    assertThat(find("b.example/app")).contains(Credentials.basic("u", "pä:ss"));
  }

  @Test
  void eachSourceOverridesThoseBeforeItInThisList() {
    String login = "{'auths':{'registry.example:5000':{'auth':'%s'}}}";
    helper("store", answer("store"));
    helper("own", answer("own"));

    write(".config/containers/auth.json", login, auth("podman-config"));
    assertThat(user(APP)).isEqualTo("podman-config");
    write("run/containers/auth.json", login, auth("podman-runtime"));
    assertThat(user(APP)).isEqualTo("podman-runtime");
    variables.put("REGISTRY_AUTH_FILE", write("named.json", login, auth("named")).toString());
    assertThat(user(APP)).isEqualTo("named");
    docker(login, auth("inline"));
    assertThat(user(APP)).isEqualTo("inline");
    docker("{'credsStore':'store'," + login.substring(1), auth("inline"));
    assertThat(user(APP)).isEqualTo("store");
    docker("{'credsStore':'store','credHelpers':{'registry.example:5000':'own'}}");
    assertThat(user(APP)).isEqualTo("own");
    variables.put("DOCKER_AUTH_CONFIG", Lab.json(login, auth("variable")).toString());
    assertThat(user(APP)).isEqualTo("variable");
  }

  @Test
  void asksAHelperOnceForEachRegistryByDockersNameForIt() {
    docker("{'credsStore':'store'}");
    helper("store", "echo \"$* $(cat)\" >>\"$HOME/asked\"; " + answer("<token>"));
    Keychain keychain = keychain();

    assertThat(
            Threads.map(
                List.of("nginx", "redis", "team/app"), 3, image -> find(keychain, image, "30s")))
        .containsOnly(Optional.of(new Credentials("", "", SECRET, "")));
    assertThat(home.resolve("asked")).hasContent("get https://index.docker.io/v1/");
  }

  @Test
  void aHelperWithoutALoginMeansAnonymousAndNotTheStalePassword() {
    docker("{'credsStore':'store','auths':{'docker.io':{'auth':'%s'}}}", auth("stale"));
    helper("store", "echo 'credentials not found in native keychain'; exit 1");

    assertThat(find("nginx")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "other, true, 30s, UNAUTHORIZED, is not on PATH",
    "store, echo planted-secret; echo planted-secret >&2; exit 3, 30s, UNAUTHORIZED, exit status 3",
    "store, echo planted-secret, 30s, UNAUTHORIZED, other than a JSON object",
    "store, sleep 60, 200ms, TIMEOUT, did not answer within 200ms"
  })
  void namesAHelperThatIsMissingFailsOrHangs(
      String installed, String script, String timeout, ErrorKind kind, String why) {
    docker("{'credsStore':'store'}");
    helper(installed, script);

    AgentException failure =
        catchThrowableOfType(AgentException.class, () -> find(keychain(), APP, timeout));

    assertThat(failure.kind()).isEqualTo(kind);
    assertThat(failure)
        .hasNoCause()
        .message()
        .contains("docker-credential-store", why)
        .doesNotContain(SECRET);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"auths\": planted-secret}",
        "[\"planted-secret\"]",
        "{\"auths\":{\"docker.io\":{\"auth\":\"planted-secret\"}}}"
      })
  void namesABrokenFileWithoutQuotingIt(String content) {
    Path file = Lab.write(home.resolve(".docker/config.json"), content);

    assertThatThrownBy(() -> find("nginx"))
        .hasNoCause()
        .message()
        .contains(file.toString())
        .doesNotContain("planted");
  }

  @Test
  void aBrokenSourceDoesNotHideALaterOne() {
    variables.put("DOCKER_AUTH_CONFIG", "{");
    docker("{'auths':{'registry.example:5000':{'auth':'%s'}}}", auth("inline"));

    assertThat(user(APP)).isEqualTo("inline");
  }

  @Test
  void anEmptyFileHoldsNoLogin() {
    Lab.write(home.resolve(".docker/config.json"), "\n");

    assertThat(find("nginx")).isEmpty();
  }

  private static String auth(String user) {
    return Credentials.basic(user, SECRET).encoded();
  }

  private static String answer(String user) {
    return "echo '" + Lab.json("{'Username':'%s','Secret':'%s'}", user, SECRET) + "'";
  }

  private void helper(String name, String script) {
    CredentialHelpers.install(home.resolve("bin"), name, script);
  }

  private void docker(String json, Object... arguments) {
    write(".docker/config.json", json, arguments);
  }

  private Path write(String file, String json, Object... arguments) {
    return Lab.write(home.resolve(file), Lab.json(json, arguments).toString());
  }

  private Keychain keychain() {
    return new Keychain(new Environment(variables));
  }

  private String user(String image) {
    return find(image).orElseThrow().username();
  }

  private Optional<Credentials> find(String image) {
    return find(keychain(), image, "30s");
  }

  private static Optional<Credentials> find(Keychain keychain, String image, String timeout) {
    return keychain.find(
        Reference.parse(image).repository(), Deadline.after(Durations.parse(timeout)));
  }
}
