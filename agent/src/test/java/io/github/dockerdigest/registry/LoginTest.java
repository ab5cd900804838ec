package io.github.dockerdigest.registry;

import static io.github.dockerdigest.registry.ScriptedRegistry.DIGEST;
import static io.github.dockerdigest.registry.ScriptedRegistry.authorization;
import static io.github.dockerdigest.registry.ScriptedRegistry.json;
import static io.github.dockerdigest.registry.ScriptedRegistry.redirect;
import static io.github.dockerdigest.registry.ScriptedRegistry.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest extends RegistryFixture {
  private static final String TOKEN_REQUEST = "GET .*/token";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Bearer realm=\"https://a/t\" | https://a/t | ''",
        "bearer SERVICE=s , Realm = \"https://a/t\" | https://a/t | s",
        "Bearer scope=\"repository:a:pull,push\",realm=\"https://a/t?x=1,2\",service=\"s\" |"
            + " https://a/t?x=1,2 | s",
        "Bearer realm=https://a/t?x=1,service=\"a \\\"b\\\", realm=c\" | https://a/t?x=1 | a \"b\","
            + " realm=c",
        "Basic realm=\"other\", Bearer realm=\"https://a/t\", Negotiate | https://a/t | ''"
      })
  void readsAChallengeInAnyOrderCaseAndQuoting(String header, String realm, String service) {
    assertThat(Challenge.best(List.of(header))).contains(new Challenge(true, realm, service));
  }

  @Test
  void aRealmAloneIsEnoughAndKeepsItsQuery() {
    ScriptedRegistry elsewhere =
        closeLater(new ScriptedRegistry()).on(".*", request -> json("{'token':'good'}"));
    registry.demand(
        "Bearer good", "Bearer realm=\"http://" + elsewhere.host() + "/token?tenant=7\"");

    assertResolves(app());

    assertThat(elsewhere.requests())
        .map(request -> request.getUrl().query())
        .containsExactly("tenant=7&scope=repository:team/app:pull");
  }

  @Test
  void credentialsAreNotLookedUpUntilTheRegistryRequiresThem() {
    RemoteRepository repository =
        registries()
            .open(
                Reference.parse(app()).repository(),
                deadline -> {
                  throw new AssertionError("asked for credentials");
                });

    assertThat(repository.head("latest", deadline()).digest()).isEqualTo(DIGEST);
  }

  @Test
  void anUnreadableLoginIsAnErrorOnlyIfTheRegistryRequiresOne() {
    CredentialProvider broken =
        deadline -> {
          throw new AgentException(ErrorCode.INVALID_DOCKER_CONFIG, "the file is broken");
        };
    RemoteRepository repository = registries().open(Reference.parse(app()).repository(), broken);
    demandToken("{'token':'good'}");
    assertThat(repository.head("latest", deadline()).digest()).isEqualTo(DIGEST);

    registry.demand("Bearer private", "Basic");

    assertFails(() -> repository.head("latest", deadline()), ErrorKind.CONFIG)
        .contains("the file is broken");
  }

  @Test
  void concurrentImagesShareOneProbeOneChallengeAndOneToken() {
    demandToken("{'token':'good'}");
    registries();

    Threads.map(IntStream.range(0, 50).boxed().toList(), 50, tag -> head(app() + ":" + tag));

    assertThat(registry.count("\026.*")).isOne();
    assertThat(registry.count(TOKEN_REQUEST)).isOne();
    assertThat(registry.count("HEAD .*")).isEqualTo(51);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"{\"token\":\"good\",\"expires_in\":300} | 300", "{\"token\":\"good\"} | 60"})
  void aTokenIsUsedUntilItExpires(String reply, int seconds) {
    demandToken(reply);
    assertResolves(app());

    now = now.plusSeconds(seconds * 9L / 10);
    assertResolves(app());
    assertThat(registry.count(TOKEN_REQUEST)).isOne();

    now = now.plusSeconds(seconds / 10);
    assertResolves(app());
    assertThat(registry.count(TOKEN_REQUEST)).isEqualTo(2);
  }

  @Test
  void aTokenIsNotSharedBetweenLogins() {
    demandToken("{'token':'public'}");
    registry.on(
        TOKEN_REQUEST,
        request -> authorization(request).equals(BASIC) ? json("{'token':'good'}") : null);
    credentials = LOGIN;
    assertResolves(app());

    credentials = null;

    assertFails(app(), ErrorKind.UNAUTHORIZED)
        .contains("without a login", "docker login " + registry.host());
  }

  @Test
  void aRegistryTokenGoesStraightToTheRegistry() {
    demandToken("{}");
    credentials = new Credentials("", "", "", "good");

    assertResolves(app());

    assertThat(registry.count(TOKEN_REQUEST)).isZero();
  }

  @Test
  void aServiceThatOnlyTakesPostGetsThePasswordInAForm() {
    demandToken("{'access_token':'good'}");
    registry.on(TOKEN_REQUEST, request -> status(405));
    credentials = LOGIN;

    assertResolves(app());

    assertThat(registry.requests())
        .filteredOn(request -> request.getMethod().equals("POST"))
        .singleElement()
        .satisfies(
            post ->
                assertThat(post.getBody().utf8())
                    .contains("grant_type=password", "username=ci", "password=" + SECRET));
  }

  @Test
  void aRefusedPasswordIsTriedOnce() {
    demandToken("{}");
    registry.on(TOKEN_REQUEST, request -> status(401).body(SECRET));
    credentials = LOGIN;

    assertFails(app(), ErrorKind.UNAUTHORIZED).contains("token service", "renew the login");
    assertThat(registry.count(TOKEN_REQUEST)).isOne();
  }

  @Test
  void aRegistryThatEchoesTheLoginDoesNotGetItIntoTheMessage() {
    registry
        .on("HEAD .*", request -> status(403))
        .on(
            "GET .*",
            request -> json("{'errors':[{'message':'banned %s %s'}]}", BASIC, SECRET).code(403))
        .demand(BASIC, "Basic realm=\"r\"");
    credentials = LOGIN;

    assertFails(app(), ErrorKind.UNAUTHORIZED).contains("banned Basic [redacted] [redacted]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", "[]", "{'token':'planted-secret\\n'}"})
  void aReplyWithoutAUsableTokenIsABadResponse(String reply) {
    demandToken(reply);

    assertFails(app(), ErrorKind.BAD_RESPONSE).contains("no token");
  }

  @ParameterizedTest
  @CsvSource({
    "https://registry.example/moved, true",
    "https://storage.example/moved, false",
    "https://registry.example:8443/moved, false"
  })
  void authorizationFollowsARedirectOnlyWithinItsOrigin(String target, boolean follows) {
    serve("registry.example", "storage.example")
        .on(".*/blobs/.*", request -> redirect(target))
        .demand(BASIC, "Basic");
    credentials = LOGIN;

    open("registry.example/app").config(BLOB, deadline());

    assertThat(registry.requests())
        .map(ScriptedRegistry::authorization)
        .containsExactly("", BASIC, follows ? BASIC : "");
  }

  @Test
  void aRedirectedTokenRequestCarriesNoSecretToAnotherOrigin() {
    ScriptedRegistry elsewhere =
        closeLater(new ScriptedRegistry()).on(".*", request -> json("{'token':'good'}"));
    demandToken("{}");
    registry.on(".*/token", request -> redirect("http://" + elsewhere.host() + "/token"));

    credentials = LOGIN;
    assertResolves(app());
    credentials = new Credentials("", "", SECRET, "");
    assertFails(app(), ErrorKind.BAD_RESPONSE).contains("HTTP 307");

    assertThat(elsewhere.requests()).map(ScriptedRegistry::authorization).containsExactly("");
  }

  private void demandToken(String reply) {
    registry
        .demand("Bearer good", "Bearer realm=\"http://" + registry.host() + "/token\"")
        .on(".*/token", request -> json(reply));
  }
}
