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
import okhttp3.Request;

/** Answers one server's challenges. The first one that it sees serves all later requests. */
final class Authorizer {
  private static final int UNAUTHORIZED = 401;

  /** How long the others wait for the first request to bring the challenge. */
  private static final Duration SCOUT_PATIENCE = Duration.ofSeconds(1);

  private final Layer next;
  private final Tokens tokens;
  private final AtomicBoolean scouting = new AtomicBoolean();
  private final CountDownLatch scouted = new CountDownLatch(1);
  private volatile Optional<Challenge> known = Optional.empty();

  Authorizer(Layer next, Tokens tokens) {
    this.next = next;
    this.tokens = tokens;
  }

  Reply send(Query query, Access access) {
    if (scouting.getAndSet(true)) {
      awaitScout(query.deadline());
    }
    Optional<Challenge> assumed = known;
    String sent;
    Reply reply;
    Optional<Challenge> challenge;
    try {
      sent = assumed.map(it -> answer(it, access, "", query.deadline())).orElse("");
      reply = send(query, sent);
      if (reply.status() != UNAUTHORIZED) {
        return reply;
      }
      challenge = challengeAfter(reply, assumed, query);
      known = challenge;
    } catch (AgentException failure) {
      // The token service may have moved; only a new challenge can tell.
      known = Optional.empty();
      throw failure;
    } finally {
      scouted.countDown();
    }
    boolean lacksRights = reply.header("WWW-Authenticate").contains("insufficient_scope");
    if (challenge.isEmpty() || (lacksRights && challenge.equals(assumed))) {
      return reply;
    }
    String second = answer(challenge.get(), access, sent, query.deadline());
    Reply last = second.isEmpty() || second.equals(sent) ? reply : send(query, second);
    if (last.status() == UNAUTHORIZED && !offeredBy(last).equals(challenge)) {
      // The registry may have changed its scheme; the next request starts afresh.
      known = Optional.empty();
    }
    return last;
  }

  private Reply send(Query query, String authorization) {
    return next.send(authorization.isEmpty() ? query : query.authorized(authorization));
  }

  private Optional<Challenge> challengeAfter(
      Reply refusal, Optional<Challenge> assumed, Query query) {
    Optional<Challenge> offered = offeredBy(refusal);
    // Harbor offers Basic to a request whose token has expired.
    return offered
        .filter(Challenge::bearer)
        .or(() -> assumed)
        .or(() -> offered)
        .or(() -> ping(query));
  }

  /** Google's registries have sent a 401 with no challenge; the API's root has one. */
  private Optional<Challenge> ping(Query query) {
    String path = query.url().encodedPath();
    String root = path.substring(0, path.indexOf("/v2/") + 1) + "v2/";
    Request request =
        new Request.Builder()
            .url(query.url().newBuilder().encodedPath(root).query(null).build())
            .build();
    return offeredBy(next.send(new Query(request, 0, query.deadline())));
  }

  private static Optional<Challenge> offeredBy(Reply reply) {
    return Challenge.best(reply.headers().values("WWW-Authenticate"));
  }

  /** The value for {@code Authorization}; empty where there is nothing to send. */
  private String answer(Challenge challenge, Access access, String refused, Deadline deadline) {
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
        .orElseGet(() -> tokens.header(challenge, access, credentials, refused, deadline));
  }

  private void awaitScout(Deadline deadline) {
    Duration wait = Collections.min(List.of(SCOUT_PATIENCE, deadline.remaining().dividedBy(4)));
    try {
      if (!scouted.await(wait.toNanos(), TimeUnit.NANOSECONDS)) {
        scouted.countDown();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
