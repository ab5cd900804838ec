package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import okhttp3.HttpUrl;

/**
 * Authenticates requests to one server. The server's first {@code WWW-Authenticate} challenge is
 * reused for later requests, which saves a 401 for each of them.
 */
final class Authorizer {
  private static final int UNAUTHORIZED = 401;

  /** How long concurrent requests wait for the first request to receive the challenge. */
  private static final Duration CHALLENGE_WAIT = Duration.ofSeconds(1);

  private final Interceptor next;
  private final Tokens tokens;
  private final AtomicBoolean firstSent = new AtomicBoolean();
  private final CountDownLatch firstAnswered = new CountDownLatch(1);
  private volatile Optional<Challenge> known = Optional.empty();

  Authorizer(Interceptor next, Tokens tokens) {
    this.next = next;
    this.tokens = tokens;
  }

  Response send(RegistryRequest request, Access access) {
    if (firstSent.getAndSet(true)) {
      awaitFirstResponse(request.deadline());
    }
    Optional<Challenge> assumed = known;
    String sent;
    Response response;
    Optional<Challenge> challenge;
    try {
      sent = assumed.map(it -> authorization(it, access, "", request.deadline())).orElse("");
      response = send(request, sent);
      if (response.status() != UNAUTHORIZED) {
        return response;
      }
      challenge = challengeAfter(response, assumed, request);
      known = challenge;
    } catch (AgentException failure) {
      // The token service may have moved, so the next request needs a new challenge.
      known = Optional.empty();
      throw failure;
    } finally {
      firstAnswered.countDown();
    }
    boolean insufficientScope = response.header("WWW-Authenticate").contains("insufficient_scope");
    if (challenge.isEmpty() || (insufficientScope && challenge.equals(assumed))) {
      return response;
    }
    String second = authorization(challenge.get(), access, sent, request.deadline());
    Response last = second.isEmpty() || second.equals(sent) ? response : send(request, second);
    if (last.status() == UNAUTHORIZED && !offeredBy(last).equals(challenge)) {
      // The registry may have changed its authentication scheme.
      known = Optional.empty();
    }
    return last;
  }

  private Response send(RegistryRequest request, String authorization) {
    return next.send(
        authorization.isEmpty()
            ? request
            : request.with(http -> http.header("Authorization", authorization)));
  }

  private Optional<Challenge> challengeAfter(
      Response rejection, Optional<Challenge> assumed, RegistryRequest request) {
    Optional<Challenge> offered = offeredBy(rejection);
    // Harbor offers Basic to a request whose token has expired.
    return offered
        .filter(Challenge::bearer)
        .or(() -> assumed)
        .or(() -> offered)
        .or(() -> ping(request));
  }

  /** Google's registries have sent a 401 without a challenge. {@code /v2/} always has one. */
  private Optional<Challenge> ping(RegistryRequest request) {
    String path = request.url().encodedPath();
    HttpUrl root =
        request
            .url()
            .newBuilder()
            .encodedPath(path.substring(0, path.indexOf("/v2/") + 1))
            .query(null)
            .build();
    return offeredBy(next.send(RegistryRequest.ping(root, request.deadline())));
  }

  private static Optional<Challenge> offeredBy(Response response) {
    return Challenge.best(response.headers().values("WWW-Authenticate"));
  }

  /** The value for {@code Authorization}, or an empty string if there is nothing to send. */
  private String authorization(
      Challenge challenge, Access access, String rejected, Deadline deadline) {
    Optional<Credentials> credentials = access.usableCredentials(deadline);
    if (!challenge.bearer()) {
      return credentials
          .filter(Credentials::hasPassword)
          .map(it -> "Basic " + it.encoded())
          .orElse("");
    }
    return credentials
        .map(Credentials::registryToken)
        .filter(Tokens::isHeaderSafe)
        .map(token -> "Bearer " + token)
        .orElseGet(() -> tokens.header(challenge, access, credentials, rejected, deadline));
  }

  private void awaitFirstResponse(Deadline deadline) {
    Duration wait = Collections.min(List.of(CHALLENGE_WAIT, deadline.remaining().dividedBy(4)));
    try {
      if (!firstAnswered.await(wait.toNanos(), TimeUnit.NANOSECONDS)) {
        firstAnswered.countDown();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
