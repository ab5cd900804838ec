package io.github.dockerdigest.registry;

import static io.github.dockerdigest.registry.ScriptedRegistry.DIGEST;
import static io.github.dockerdigest.registry.ScriptedRegistry.MANIFEST;
import static io.github.dockerdigest.registry.ScriptedRegistry.authorization;
import static io.github.dockerdigest.registry.ScriptedRegistry.json;
import static io.github.dockerdigest.registry.ScriptedRegistry.manifest;
import static io.github.dockerdigest.registry.ScriptedRegistry.redirect;
import static io.github.dockerdigest.registry.ScriptedRegistry.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.ErrorKind;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import mockwebserver3.RecordedRequest;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The quirks of well-known registries, each simulated under its real name. */
class KnownRegistriesTest extends RegistryFixture {
  @Test
  void dockerHubRequiresATokenFromAnotherHostAndReportsItsQuota() {
    serve("registry-1.docker.io", "auth.docker.io")
        .on(
            "HEAD .*",
            request ->
                manifest(request)
                    .addHeader("ratelimit-limit", "100;w=21600")
                    .addHeader("ratelimit-remaining", "76;w=21600"));
    bearer("https://auth.docker.io/token", "registry.docker.io", "library/nginx", "");

    assertResolves("nginx:1.27");

    assertThat(registry.lines())
        .containsExactly(
            "HEAD registry-1.docker.io/v2/library/nginx/manifests/1.27",
            "GET auth.docker.io/token",
            "HEAD registry-1.docker.io/v2/library/nginx/manifests/1.27");
    assertThat(registries().quotas()).isEqualTo(Map.of("docker.io", new Quota(100, 76, 21600)));
  }

  @Test
  void a404FromDockerHubIsNotConfirmedWithGet() {
    serve("registry-1.docker.io").on("HEAD .*", request -> status(404));

    assertFails("nginx:1.27", ErrorKind.NOT_FOUND);
    assertThat(open("nginx").hasManifest(DIGEST, deadline())).isFalse();

    assertThat(registry.count("GET .*")).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "ghcr.io, https://ghcr.io/token, ghcr.io",
    "quay.io, https://quay.io/v2/auth, quay.io",
    "registry.gitlab.com, https://gitlab.com/jwt/auth, container_registry"
  })
  void ghcrQuayAndGitLabTakeThePasswordAtTheirRealmForTheRealScope(
      String host, String realm, String service) {
    serve(host, "gitlab.com");
    bearer(realm, service, "team/app", BASIC);
    credentials = LOGIN;

    assertResolves(host + "/team/app");

    assertThat(registry.requests())
        .map(ScriptedRegistry::authorization)
        .containsExactly("", BASIC, "Bearer good");
  }

  @Test
  void lscrRedirectsToGhcrWhichGetsNoneOfItsLogin() {
    serve("lscr.io", "ghcr.io");
    bearer("https://ghcr.io/token", "ghcr.io", "linuxserver/app", "");
    registry.on(
        "\\w+ lscr.io/.*", request -> redirect("https://ghcr.io" + request.getUrl().encodedPath()));
    credentials = LOGIN;

    assertResolves("lscr.io/linuxserver/app");

    assertThat(registry.requests())
        .map(ScriptedRegistry::authorization)
        .containsExactly("", "", "", "Bearer good");
  }

  @Test
  void ecrRequiresBasicAndReturnsTheDigestOnlyForHead() {
    String host = "123456789012.dkr.ecr.eu-west-1.amazonaws.com";
    credentials = Credentials.basic("AWS", SECRET.repeat(150));
    serve(host)
        .on("GET .*", request -> manifest(request).removeHeader("Docker-Content-Digest"))
        .demand(
            "Basic " + credentials.encoded(),
            "Basic realm=\"https://" + host + "/\",service=\"ecr.amazonaws.com\"");

    assertResolves(host + "/app");
    assertThat(open(host + "/app").manifest(DIGEST, deadline())).asString().isEqualTo(MANIFEST);
  }

  @Test
  void ecrPublicRefusesHeadOnABlobThatItServes() {
    serve("public.ecr.aws");
    bearer("https://public.ecr.aws/token/", "public.ecr.aws", "team/app", "");
    registry.on(
        "HEAD .*/blobs/.*",
        request ->
            status(401)
                .addHeader(
                    "WWW-Authenticate",
                    challenge("https://public.ecr.aws/token/", "public.ecr.aws")));

    assertThat(open("public.ecr.aws/team/app").hasBlob(BLOB, deadline())).isTrue();
    assertThat(registry.requests())
        .last()
        .matches(request -> "bytes=0-0".equals(request.getHeaders().get("Range")));
  }

  @Test
  void garRefusesWithoutAChallengeAndHasOneAtItsRoot() {
    String host = "europe-docker.pkg.dev";
    credentials = Credentials.basic("_json_key", "{\n  \"private_key\": \"é\"\n}");
    serve(host);
    bearer(
        "https://" + host + "/v2/token",
        host,
        "project/images/app",
        "Basic " + credentials.encoded());
    registry.on("HEAD .*", request -> authorization(request).isEmpty() ? status(401) : null);

    assertResolves(host + "/project/images/app");
  }

  @Test
  void acrExchangesAnIdentityTokenByPostAndAnswersWithAccessTokenAlone() {
    credentials = new Credentials("00000000-0000-0000-0000-000000000000", "", "refresh+/=", "");
    serve("team.azurecr.io")
        .demand("Bearer good", challenge("https://team.azurecr.io/oauth2/token", "team.azurecr.io"))
        .on("POST .*/oauth2/token", request -> json("{'access_token':'good'}"));

    assertResolves("team.azurecr.io/app");

    assertThat(registry.requests())
        .map(ScriptedRegistry::authorization)
        .containsExactly("", "", "Bearer good");
    assertThat(registry.requests().get(1).getBody().utf8().split("&"))
        .containsExactlyInAnyOrder(
            "grant_type=refresh_token",
            "refresh_token=refresh%2B%2F%3D",
            "client_id=docker-digest",
            "service=team.azurecr.io",
            "scope=repository%3Aapp%3Apull");
  }

  @Test
  void harborOffersBasicToAnExpiredTokenAndGetsANewToken() {
    serve("harbor.example");
    bearer("https://harbor.example/service/token", "harbor-registry", "team/app", BASIC);
    credentials = LOGIN;
    assertResolves("harbor.example/team/app");
    registry.requests().clear();
    registry
        .on("HEAD .*", ScriptedRegistry::manifest)
        .demand("Bearer newer", "Basic realm=\"harbor\"")
        .on("GET .*/token", request -> json("{'token':'newer'}"));

    assertResolves("harbor.example/team/app");

    assertThat(registry.requests())
        .map(ScriptedRegistry::authorization)
        .containsExactly("Bearer good", BASIC, "Bearer newer");
  }

  @Test
  void aMissingManifestIsKnownByItsStatusWhateverItsCode() {
    serve("harbor.example")
        .on(
            "GET .*",
            request -> json("{'errors':[{'code':'NOT_FOUND','message':'no artifact'}]}").code(404));

    assertFails(
            () -> open("harbor.example/team/app").manifest(DIGEST, deadline()), ErrorKind.NOT_FOUND)
        .contains("no artifact");
  }

  @Test
  void artifactoryRefusesThePostFlowAndTakesThePassword() {
    serve("artifactory.example");
    bearer("https://artifactory.example/api/token", "artifactory.example", "team/app", BASIC);
    registry.on("POST .*", request -> status(401));
    credentials = new Credentials("ci", SECRET, "refresh", "");

    assertResolves("artifactory.example/team/app");
  }

  /** A token service that grants exactly this login, service and repository. */
  private void bearer(String realm, String service, String repository, String login) {
    Predicate<RecordedRequest> granted =
        request ->
            authorization(request).equals(login)
                && service.equals(request.getUrl().queryParameter("service"))
                && request
                    .getUrl()
                    .queryParameterValues("scope")
                    .equals(List.of("repository:" + repository + ":pull"));
    HttpUrl url = HttpUrl.get(realm);
    registry
        .demand("Bearer good", challenge(realm, service))
        .on(
            "GET " + url.host() + url.encodedPath(),
            request -> granted.test(request) ? json("{'token':'good'}") : status(401));
  }

  /** With the placeholder scope that GHCR sends. */
  private static String challenge(String realm, String service) {
    return "Bearer realm=\"%s\",service=\"%s\",scope=\"repository:user/image:pull\""
        .formatted(realm, service);
  }
}
