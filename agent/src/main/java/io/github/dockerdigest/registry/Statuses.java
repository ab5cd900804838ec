package io.github.dockerdigest.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Repository;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.Set;

/** The one place where a status becomes a failure. */
final class Statuses {
  /** How registries turn down a push for another reason than the login. */
  private static final Set<Integer> UNWANTED = Set.of(400, 404, 405, 409, 412, 413, 415);

  private Statuses() {}

  static AgentException ofRegistry(Reply reply, Access access, Deadline deadline) {
    boolean sentLogin = reply.request().header("Authorization") != null;
    Optional<Credentials> credentials =
        sentLogin ? access.usableCredentials(deadline) : Optional.empty();
    String answer = reply.host() + " answered " + describe(reply, credentials);
    if (!Set.of("GET", "HEAD").contains(reply.request().method())
        && UNWANTED.contains(reply.status())) {
      return new AgentException(
          ErrorKind.BAD_RESPONSE,
          answer
              + "; check that the repository exists and takes pushes, that its tags may move, and"
              + " the size limits of any proxy");
    }
    return switch (reply.status()) {
      case 401 -> refused(answer, access, sentLogin, deadline);
      case 403 -> new ReadRefused(refused(answer, access, sentLogin, deadline));
      case 412 ->
          new ReadRefused(
              new AgentException(
                  ErrorKind.BAD_RESPONSE,
                  answer
                      + "; a pull policy blocks the image, so check its scan and its signature"));
      case 404 ->
          new AgentException(
              ErrorKind.NOT_FOUND, answer + "; check the name, and that the image was pushed");
      default -> other(answer, reply);
    };
  }

  static AgentException ofTokenService(Reply reply, Access access, Deadline deadline) {
    // Its body is left out: a service may echo the form that it was sent, in any encoding.
    String answer = "the token service " + reply.host() + " answered HTTP " + reply.status();
    boolean badGrant = reply.status() == 400 && reply.request().body() != null;
    return badGrant || reply.status() == 401 || reply.status() == 403
        ? refused(answer, access, true, deadline)
        : other(answer, reply);
  }

  static AgentException rateLimited(String registry, Instant until) {
    return new AgentException(
        ErrorKind.RATE_LIMITED,
        "%s has had too many requests (HTTP 429) and is left alone until %s; log in for a higher limit, or use a mirror"
            .formatted(registry, until.truncatedTo(ChronoUnit.SECONDS)));
  }

  static AgentException proxyLogin(String proxy) {
    return new AgentException(
        ErrorKind.UNREACHABLE,
        proxy
            + " wants a valid login; set HTTPS_PROXY and HTTP_PROXY to"
            + " SCHEME://user:password@host:port");
  }

  static AgentException webPage(Reply reply) {
    return new AgentException(
        ErrorKind.BAD_RESPONSE,
        reply.host()
            + " answered with a web page; check that it is a registry, and that no login portal is"
            + " in the way");
  }

  /** Where the login could not be read, asking for it here throws the failure that says why. */
  private static AgentException refused(
      String answer, Access access, boolean sent, Deadline deadline) {
    boolean loggedIn = access.credentials().apply(deadline).isPresent() && sent;
    Repository repository = access.repository();
    String login =
        repository.onDockerHub() ? "`docker login`" : "`docker login " + repository.host() + "`";
    return new AgentException(
        ErrorKind.UNAUTHORIZED,
        loggedIn
            ? "%s to the login; check the name and that this account may %s it, or renew the login with %s"
                .formatted(answer, access.pushes() ? "push to" : "pull", login)
            : "%s without a login; check the name, and %s run %s as this user"
                .formatted(answer, access.pushes() ? "to push" : "if the image is private", login));
  }

  private static AgentException other(String answer, Reply reply) {
    return switch (reply.status()) {
      case 407 -> proxyLogin("the proxy for " + reply.host());
      case 408, 502, 503, 504 ->
          new AgentException(
              ErrorKind.UNREACHABLE, answer + "; it is down or overloaded, so try again later");
      default ->
          new AgentException(
              ErrorKind.BAD_RESPONSE, answer + "; check that it is a registry, and its log");
    };
  }

  /** The status, with the registry's own words where it gave any. */
  private static String describe(Reply reply, Optional<Credentials> credentials) {
    JsonNode error = reply.json().path("errors").path(0);
    String words = Json.text(error.path("message"));
    String sent = reply.request().header("Authorization");
    if (sent != null) {
      words = words.replace(sent.substring(sent.indexOf(' ') + 1), "[redacted]");
    }
    words = Text.printable(credentials.isPresent() ? credentials.get().redact(words) : words);
    return "HTTP " + reply.status() + (words.isEmpty() ? "" : " (" + words + ")");
  }
}
