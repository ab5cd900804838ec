package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.SingleFlight;
import java.io.IOException;
import java.time.Clock;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import okhttp3.HttpUrl;
import okhttp3.Request;

/** One registry or mirror, shared by all of its images. */
final class Endpoint {
  /** The most requests that are under way to one registry. */
  static final int WIDTH = 32;

  /** After these the scheme and the certificates are looked at again: they may have changed. */
  private static final Set<ErrorKind> UNSETTLING = EnumSet.of(ErrorKind.TLS, ErrorKind.UNREACHABLE);

  private final String name;
  private final HttpUrl address;
  private final HostOptions options;
  private final Network network;
  private final BackoffStore backoffs;
  private final Clock clock;
  private final Semaphore turns = new Semaphore(WIDTH, true);
  private final SingleFlight<Session> session;
  private volatile Optional<Quota> quota = Optional.empty();
  private volatile boolean headUnreliable;

  /** An {@code address} with {@code http} is a mirror that the user wrote that way. */
  Endpoint(
      String name,
      HttpUrl address,
      HostOptions options,
      Network network,
      BackoffStore backoffs,
      Clock clock) {
    this.name = name;
    this.address = address;
    this.options = options;
    this.network = network;
    this.backoffs = backoffs;
    this.clock = clock;
    this.session = new SingleFlight<>("an answer from " + name);
  }

  String name() {
    return name;
  }

  HttpUrl address() {
    return address;
  }

  Optional<Quota> quota() {
    return quota;
  }

  /** Whether it has answered HEAD with 404 for something that it then served. */
  boolean headIsUnreliable() {
    return headUnreliable;
  }

  void markHeadUnreliable() {
    headUnreliable = true;
  }

  /** Sends {@code request} to {@code path}, which is relative to {@code /v2/}. */
  Reply send(Request.Builder request, String path, int limit, Access access, Deadline deadline) {
    return send(
        request,
        root -> {
          HttpUrl.Builder url = root.newBuilder().addPathSegments("v2/" + path);
          Optional.ofNullable(options.namespace())
              .ifPresent(registry -> url.addQueryParameter("ns", registry));
          return url.build();
        },
        limit,
        access,
        deadline);
  }

  /** {@code locate} is given the registry's root, with the scheme that it speaks. */
  Reply send(
      Request.Builder request,
      UnaryOperator<HttpUrl> locate,
      int limit,
      Access access,
      Deadline deadline) {
    deadline.acquire("a turn at " + name, turns::tryAcquire);
    try {
      Throttle.requireNoBackoff(name, backoffs, clock);
      Session current = session(deadline);
      HttpUrl url = locate.apply(current.root());
      Reply reply = current.send(new Query(request.url(url).build(), limit, deadline), access);
      Quota.read(reply.headers()).ifPresent(latest -> quota = Optional.of(latest));
      // A server that has gained TLS answers plain HTTP with 400.
      if (reply.status() == 400 && !url.isHttps()) {
        session.forget();
      }
      return reply;
    } catch (AgentException failure) {
      if (UNSETTLING.contains(failure.kind())) {
        session.forget();
      }
      throw failure;
    } finally {
      turns.release();
    }
  }

  Session session(Deadline deadline) {
    return session.get(deadline, () -> open(deadline));
  }

  /** Whether requests to it cross the network in clear text. */
  boolean isCleartext(Deadline deadline) {
    return !Hosts.isLoopback(address.host()) && !session(deadline).root().isHttps();
  }

  private Session open(Deadline deadline) {
    Trust listed =
        options.trust() == Trust.INSECURE ? Trust.INSECURE : network.trust().of(address, deadline);
    Trust trust = listed == Trust.VERIFIED ? options.trust() : listed;
    if (!address.isHttps()) {
      return at(address, trust.allowsHttp() ? trust : Trust.INSECURE);
    }
    Session secure = at(address, trust);
    return trust.allowsHttp()
        ? plainAddress(secure.wire(), deadline).map(plain -> at(plain, trust)).orElse(secure)
        : secure;
  }

  /** Where to use HTTP, given evidence that the server does not speak TLS. */
  private Optional<HttpUrl> plainAddress(Wire wire, Deadline deadline) {
    HttpUrl samePort = address.newBuilder().scheme("http").port(address.port()).build();
    try {
      if (network.proxies().of(address).isEmpty()) {
        return TlsProbe.answersInPlainText(address, deadline)
            ? Optional.of(samePort)
            : Optional.empty();
      }
      HttpUrl root = address.newBuilder().addPathSegments("v2/").build();
      wire.send(new Query(new Request.Builder().url(root).build(), 0, deadline));
      return Optional.empty();
    } catch (NetworkFaults.NotTls e) {
      return Optional.of(samePort);
    } catch (NetworkFaults.NoTunnel e) {
      return Optional.of(onPort80().orElseThrow(() -> e));
    } catch (TlsProbe.NoConnection e) {
      return Optional.of(
          onPort80()
              .filter(plain -> !deadline.passed())
              .orElseThrow(() -> network.faults(name, address, deadline).explain(e.reason())));
    } catch (IOException e) {
      throw network.faults(name, address, deadline).explain(e);
    }
  }

  /** A name without a port stands for both 443 and 80. */
  private Optional<HttpUrl> onPort80() {
    return address.port() == 443 && !name.endsWith(":443")
        ? Optional.of(address.newBuilder().scheme("http").port(80).build())
        : Optional.empty();
  }

  private Session at(HttpUrl root, Trust trust) {
    Wire wire = new Wire(network, name, root, trust, options);
    return new Session(
        root, wire, new Retries(new Throttle(wire, name, backoffs, clock), clock), clock);
  }
}
