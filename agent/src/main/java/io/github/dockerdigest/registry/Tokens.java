package io.github.dockerdigest.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.SingleFlight;
import io.github.dockerdigest.base.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import okhttp3.FormBody;
import okhttp3.HttpUrl;
import okhttp3.Request;

/**
 * Fetches bearer tokens and caches each until it expires. See
 * https://distribution.github.io/distribution/spec/auth/token/
 */
final class Tokens {
  private static final int SIZE_LIMIT = 1 << 20;
  private static final Duration DEFAULT_LIFETIME = Duration.ofSeconds(60);
  private static final Duration MAX_LIFETIME = Duration.ofDays(1);
  private static final Set<Integer> UNSUPPORTED_FLOW = Set.of(400, 404, 405);
  private static final String CLIENT = "docker-digest";

  private record Key(Challenge challenge, String scope, Optional<Credentials> credentials) {}

  private record Token(String header, Instant expiry) {}

  private final Interceptor next;
  private final Clock clock;
  private final Map<Key, SingleFlight<Token>> tokens = new ConcurrentHashMap<>();

  Tokens(Interceptor next, Clock clock) {
    this.next = next;
    this.clock = clock;
  }

  /**
   * The value for {@code Authorization}. A cached value that equals {@code rejected} is replaced.
   */
  String header(
      Challenge challenge,
      Access access,
      Optional<Credentials> credentials,
      String rejected,
      Deadline deadline) {
    Key key = new Key(challenge, access.scope(), credentials);
    Instant now = clock.instant();
    tokens
        .values()
        .removeIf(
            cached -> cached.peek().filter(token -> token.expiry().isBefore(now)).isPresent());
    return tokens
        .computeIfAbsent(key, absent -> new SingleFlight<>("the token service"))
        .get(
            deadline, token -> !token.header().equals(rejected), () -> fetch(key, access, deadline))
        .header();
  }

  private Token fetch(Key key, Access access, Deadline deadline) {
    HttpUrl realm = HttpUrl.parse(key.challenge().realm());
    if (realm == null) {
      throw new AgentException(
          ErrorCode.BAD_RESPONSE,
          "the registry names the token service %s, which is not a URL; correct its realm"
              .formatted(Text.quoted(key.challenge().realm())));
    }
    Response response =
        requestToken(
            realm, key, request -> next.send(new RegistryRequest(request, SIZE_LIMIT, deadline)));
    if (!response.succeeded()) {
      throw StatusErrors.ofTokenService(response, access, deadline);
    }
    JsonNode body = response.json();
    String token = Json.text(body.path("access_token"));
    token = token.isEmpty() ? Json.text(body.path("token")) : token;
    if (!isHeaderSafe(token)) {
      throw new AgentException(
          ErrorCode.BAD_RESPONSE,
          "the token service %s answered with %s; check the registry's realm and any proxy in between"
              .formatted(response.host(), response.isWebPage() ? "a web page" : "no token"));
    }
    long seconds = Math.min(body.path("expires_in").asLong(), MAX_LIFETIME.toSeconds());
    Duration lifetime = seconds > 0 ? Duration.ofSeconds(seconds) : DEFAULT_LIFETIME;
    // Expire it slightly early, so that it is still valid when the request arrives.
    return new Token(
        "Bearer " + token, clock.instant().plus(lifetime.minus(lifetime.dividedBy(20))));
  }

  static boolean isHeaderSafe(String token) {
    return !token.isEmpty() && token.chars().allMatch(letter -> letter >= ' ' && letter <= '~');
  }

  /**
   * An identity token needs the OAuth2 POST flow. Passwords use GET, and POST if the service
   * rejects GET. See https://distribution.github.io/distribution/spec/auth/oauth/
   */
  private static Response requestToken(
      HttpUrl realm, Key key, Function<Request, Response> service) {
    Credentials login = key.credentials().orElse(Credentials.basic("", ""));
    if (!login.identityToken().isEmpty()) {
      Response response =
          service.apply(
              post(
                  realm,
                  key,
                  Map.of("grant_type", "refresh_token", "refresh_token", login.identityToken())));
      boolean postRejected =
          UNSUPPORTED_FLOW.contains(response.status()) || response.status() == 401;
      return postRejected && login.hasPassword() ? service.apply(get(realm, key, login)) : response;
    }
    Response response = service.apply(get(realm, key, login));
    if (response.status() != 405 || !login.hasPassword()) {
      return response;
    }
    return service.apply(
        post(
            realm,
            key,
            Map.of(
                "grant_type",
                "password",
                "username",
                login.username(),
                "password",
                login.password())));
  }

  private static Request get(HttpUrl realm, Key key, Credentials login) {
    HttpUrl.Builder url = realm.newBuilder();
    Request.Builder request = PlainHttp.allow(new Request.Builder());
    parameters(key).forEach(url::addQueryParameter);
    // Unlike the POST flow, this one takes each scope as a parameter of its own.
    url.removeAllQueryParameters("scope");
    List.of(key.scope().split(" ", -1)).forEach(scope -> url.addQueryParameter("scope", scope));
    if (login.hasPassword()) {
      url.addQueryParameter("account", login.username());
      request.header("Authorization", "Basic " + login.encoded());
    }
    return request.url(url.build()).build();
  }

  private static Request post(HttpUrl realm, Key key, Map<String, String> grant) {
    FormBody.Builder form = new FormBody.Builder().add("client_id", CLIENT);
    parameters(key).forEach(form::add);
    grant.forEach(form::add);
    return new Request.Builder().url(realm).post(form.build()).build();
  }

  private static Map<String, String> parameters(Key key) {
    String service = key.challenge().service();
    return service.isEmpty()
        ? Map.of("scope", key.scope())
        : Map.of("scope", key.scope(), "service", service);
  }
}
