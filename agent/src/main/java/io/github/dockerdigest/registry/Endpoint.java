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
import org.jspecify.annotations.Nullable;

/** One registry or mirror, shared by all of its images. */
final class Endpoint {
  /** The limit on concurrent requests to one registry. */
  static final int MAX_CONCURRENT_REQUESTS = 32;

  /**
   * After these errors the scheme and certificates are determined again, as they may have changed.
   */
  private static final Set<ErrorKind> RESET_SESSION =
      EnumSet.of(ErrorKind.TLS, ErrorKind.UNREACHABLE);

  private final String name;
  private final HttpUrl address;
  private final HostOptions options;
  private final Network network;
  private final BackoffStore backoffs;
  private final Clock clock;
  private final Semaphore permits = new Semaphore(MAX_CONCURRENT_REQUESTS, true);
  private final SingleFlight<Session> session;
  private volatile Optional<Quota> quota = Optional.empty();
  private volatile boolean headUnreliable;

  /**
   * The location's address has the scheme {@code http} only if the user configured a mirror that
   * way.
   */
  Endpoint(String name, Location location, Network network, BackoffStore backoffs, Clock clock) {
    this.name = name;
    this.address = location.address();
    this.options = location.options();
    this.network = network;
    this.backoffs = backoffs;
    this.clock = clock;
    this.session = new SingleFlight<>("a response from " + name);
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

  /** Whether the server has returned 404 for HEAD and then served the same path with GET. */
  boolean headIsUnreliable() {
    return headUnreliable;
  }

  void markHeadUnreliable() {
    headUnreliable = true;
  }

  /** Sends {@code request} to {@code path}, which is relative to {@code /v2/}. */
  Response send(Request.Builder request, String path, int limit, Access access, Deadline deadline) {
    return send(request, root -> locate(root, path, null), limit, access, deadline);
  }

  /** {@code path} is relative to {@code /v2/}, and {@code query} is encoded. */
  HttpUrl locate(HttpUrl root, String path, @Nullable String query) {
    HttpUrl.Builder url = root.newBuilder().addPathSegments("v2/" + path).encodedQuery(query);
    Optional.ofNullable(options.namespace())
        .ifPresent(registry -> url.setQueryParameter("ns", registry));
    return url.build();
  }

  /** {@code locate} builds the URL from the registry's root, which has the detected scheme. */
  Response send(
      Request.Builder request,
      UnaryOperator<HttpUrl> locate,
      int limit,
      Access access,
      Deadline deadline) {
    deadline.acquire("other requests to " + name, permits::tryAcquire);
    try {
      Throttle.requireNoBackoff(name, backoffs, clock);
      Session current = session(deadline);
      HttpUrl url = locate.apply(current.root());
      Response response =
          current.send(new RegistryRequest(request.url(url).build(), limit, deadline), access);
      Quota.read(response.headers()).ifPresent(latest -> quota = Optional.of(latest));
      // A server that has switched to TLS responds to plain HTTP with 400.
      if (response.status() == 400 && !url.isHttps()) {
        session.forget();
      }
      return response;
    } catch (AgentException failure) {
      if (RESET_SESSION.contains(failure.kind())) {
        session.forget();
      }
      throw failure;
    } finally {
      permits.release();
    }
  }

  Session session(Deadline deadline) {
    return session.get(deadline, () -> open(deadline));
  }

  /** Whether requests to this server cross the network unencrypted. */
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
        ? plainAddress(secure.transport(), deadline).map(plain -> at(plain, trust)).orElse(secure)
        : secure;
  }

  /** The HTTP address to use, if there is evidence that the server does not support TLS. */
  private Optional<HttpUrl> plainAddress(HttpTransport transport, Deadline deadline) {
    HttpUrl samePort = address.newBuilder().scheme("http").port(address.port()).build();
    try {
      if (network.proxies().of(address).isEmpty()) {
        return TlsProbe.answersInPlainText(address, deadline)
            ? Optional.of(samePort)
            : Optional.empty();
      }
      transport.send(RegistryRequest.ping(address, deadline));
      return Optional.empty();
    } catch (AgentException e) {
      return switch (e.code()) {
        case TLS_NOT_SUPPORTED -> Optional.of(samePort);
        case PROXY_REFUSED -> Optional.of(onPort80().orElseThrow(() -> e));
        default -> throw e;
      };
    } catch (TlsProbe.NoConnection e) {
      return Optional.of(
          onPort80()
              .filter(plain -> !deadline.passed())
              .orElseThrow(() -> network.errors(name, address, deadline).explain(e.reason())));
    } catch (IOException e) {
      throw network.errors(name, address, deadline).explain(e);
    }
  }

  /** A host without a port can mean port 443 or port 80. */
  private Optional<HttpUrl> onPort80() {
    return address.port() == 443 && !name.endsWith(":443")
        ? Optional.of(address.newBuilder().scheme("http").port(80).build())
        : Optional.empty();
  }

  private Session at(HttpUrl root, Trust trust) {
    HttpTransport transport = new HttpTransport(network, name, root, trust, options, true);
    return new Session(
        root, transport, new Retries(new Throttle(transport, name, backoffs, clock), clock), clock);
  }
}
