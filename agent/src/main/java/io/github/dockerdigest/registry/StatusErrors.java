package io.github.dockerdigest.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Repository;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.Set;

/** Turns an HTTP status into an error with a cause and a remedy. */
final class StatusErrors {
  /** The statuses with which registries reject a push for a reason other than authentication. */
  private static final Set<Integer> PUSH_REJECTED = Set.of(400, 404, 405, 409, 412, 413, 415);

  private StatusErrors() {}

  static AgentException ofRegistry(Response response, Access access, Deadline deadline) {
    boolean sentLogin = response.request().header("Authorization") != null;
    Optional<Credentials> credentials =
        sentLogin ? access.usableCredentials(deadline) : Optional.empty();
    String summary = response.host() + " answered " + describe(response, credentials);
    if (!Set.of("GET", "HEAD").contains(response.request().method())
        && PUSH_REJECTED.contains(response.status())) {
      return new AgentException(
          ErrorCode.PUSH_REJECTED,
          summary
              + "; check that the repository exists and accepts pushes, that its tags are mutable,"
              + " and the size limits of any proxy");
    }
    return switch (response.status()) {
      case 401 -> unauthorized(ErrorCode.UNAUTHORIZED, summary, access, sentLogin, deadline);
      case 403 -> unauthorized(ErrorCode.ACCESS_DENIED, summary, access, sentLogin, deadline);
      case 412 ->
          new AgentException(
              ErrorCode.BLOCKED_BY_POLICY,
              summary + "; a pull policy blocks the image, so check its scan and its signature");
      case 404 ->
          new AgentException(
              ErrorCode.NOT_FOUND, summary + "; check the name, and that the image was pushed");
      default -> other(summary, response);
    };
  }

  static AgentException ofTokenService(Response response, Access access, Deadline deadline) {
    // The body is omitted, because a service may echo the credentials in any encoding.
    String summary = "the token service " + response.host() + " answered HTTP " + response.status();
    boolean badGrant = response.status() == 400 && response.request().body() != null;
    return badGrant || response.status() == 401 || response.status() == 403
        ? unauthorized(ErrorCode.UNAUTHORIZED, summary, access, true, deadline)
        : other(summary, response);
  }

  static AgentException rateLimited(String registry, Instant until) {
    return new AgentException(
        ErrorCode.RATE_LIMITED,
        "%s is rate limiting requests (HTTP 429), so the agent sends none until %s; log in for a higher limit, or use a mirror"
            .formatted(registry, until.truncatedTo(ChronoUnit.SECONDS)));
  }

  static AgentException proxyLogin(String proxy) {
    return new AgentException(
        ErrorCode.UNREACHABLE,
        proxy
            + " requires a valid login; set HTTPS_PROXY and HTTP_PROXY to"
            + " SCHEME://user:password@host:port");
  }

  static AgentException webPage(Response response) {
    return new AgentException(
        ErrorCode.BAD_RESPONSE,
        response.host()
            + " answered with a web page; check that it is a registry, and that no login portal"
            + " intercepts the request");
  }

  /** If the credentials could not be read, the lookup here throws the error that explains why. */
  private static AgentException unauthorized(
      ErrorCode code, String summary, Access access, boolean sent, Deadline deadline) {
    boolean loggedIn = access.credentials().find(deadline).isPresent() && sent;
    Repository repository = access.repository();
    String login =
        repository.onDockerHub() ? "`docker login`" : "`docker login " + repository.host() + "`";
    return new AgentException(
        code,
        loggedIn
            ? "%s to the login; check the name and that this account may %s it, or renew the login with %s"
                .formatted(summary, access.pushes() ? "push to" : "pull", login)
            : "%s without a login; check the name, and %s run %s as this user"
                .formatted(
                    summary, access.pushes() ? "to push" : "if the image is private", login));
  }

  private static AgentException other(String summary, Response response) {
    return switch (response.status()) {
      case 407 -> proxyLogin("the proxy for " + response.host());
      case 408, 502, 503, 504 ->
          new AgentException(
              ErrorCode.UNREACHABLE, summary + "; it is down or overloaded, so try again later");
      default ->
          new AgentException(
              ErrorCode.BAD_RESPONSE, summary + "; check that it is a registry, and its log");
    };
  }

  /** The status, with the registry's error message if there is one. */
  private static String describe(Response response, Optional<Credentials> credentials) {
    JsonNode error = response.json().path("errors").path(0);
    String message = Json.text(error.path("message"));
    String sent = response.request().header("Authorization");
    if (sent != null) {
      message = message.replace(sent.substring(sent.indexOf(' ') + 1), "[redacted]");
    }
    message = Text.printable(credentials.isPresent() ? credentials.get().redact(message) : message);
    return "HTTP " + response.status() + (message.isEmpty() ? "" : " (" + message + ")");
  }
}
