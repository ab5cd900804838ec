package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.TlsFiles;
import io.github.dockerdigest.auth.TrustManagers;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.SingleFlight;
import io.github.dockerdigest.base.Version;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import okhttp3.Call;
import okhttp3.ConnectionSpec;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okio.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last layer: one exchange with one server, on behalf of one registry. */
final class Wire implements Layer {
  private static final Logger LOG = LoggerFactory.getLogger(Wire.class);
  private static final int MOST_ORIGINS = 64;

  private final Network network;
  private final String registry;
  private final HttpUrl home;
  private final Trust trust;
  private final HostOptions options;
  private final boolean toRegistry;
  private final Map<String, SingleFlight<OkHttpClient>> clients = new ConcurrentHashMap<>();

  /** {@code registry} is the name of its directory in certs.d. */
  Wire(Network network, String registry, HttpUrl home, Trust trust, HostOptions options) {
    this(network, registry, home, trust, options, true);
  }

  private Wire(
      Network network,
      String registry,
      HttpUrl home,
      Trust trust,
      HostOptions options,
      boolean toRegistry) {
    this.options = options;
    this.toRegistry = toRegistry;
    this.network = network;
    this.registry = registry;
    this.home = home;
    this.trust = trust;
  }

  /** Its path stays out of the log, and its requests out of the count. */
  static Wire toWebServer(Network network, HttpUrl url) {
    return new Wire(
        network,
        Hosts.of(url),
        url,
        url.isHttps() ? Trust.VERIFIED : Trust.INSECURE,
        HostOptions.NONE,
        false);
  }

  @Override
  public Reply send(Query query) {
    HttpUrl url = query.url();
    Optional<ProxyServer> proxy = network.proxies().of(url);
    if (clients.size() > MOST_ORIGINS) {
      clients.clear();
    }
    Bulk bulk = query.request().tag(Bulk.class);
    boolean mayBePlain = !url.isHttps() && PlainHttp.isAllowed(query.request());
    OkHttpClient client =
        clients
            .computeIfAbsent(
                Hosts.origin(url) + (mayBePlain ? " without a login" : ""), SingleFlight::new)
            .get(query.deadline(), () -> client(url, mayBePlain, proxy, query.deadline()));
    Call call =
        (bulk == null ? FreshConnection.clientFor(query.request(), client) : bulk.adapt(client))
            .newCall(withHeaders(query.request()));
    long start = System.nanoTime();
    String code = "error";
    try {
      Deadline end = bulk == null ? query.deadline() : bulk.replyDeadline(query);
      Reply reply = Background.await(end, () -> exchange(call, query, bulk));
      code = String.valueOf(reply.status());
      LOG.debug(
          "{} {}{}: {}", query.request().method(), Hosts.origin(url), path(url), reply.status());
      return reply;
    } catch (IOException e) {
      call.cancel();
      throw network.faults(registry, url, query.deadline()).explain(e);
    } finally {
      if (toRegistry) {
        network
            .traffic()
            .count(new RequestMetrics.Kind(registry, query.request().method(), code), start);
      }
    }
  }

  /** Whether the registry's own certificate is checked. */
  boolean verifies() {
    return trust == Trust.VERIFIED;
  }

  private Reply exchange(Call call, Query query, @Nullable Bulk bulk) throws IOException {
    Response response = call.execute();
    if (bulk != null && bulk.adopt(response)) {
      return new Reply(query.request(), response.code(), response.headers(), ByteString.EMPTY);
    }
    try (response) {
      try {
        return new Reply(
            query.request(),
            response.code(),
            response.headers(),
            network.bodies().read(response, query));
      } catch (IOException e) {
        throw new NetworkFaults.CutShort(e);
      } finally {
        // A server that ignores Range sends the whole blob, which closing would go on reading.
        if (query.request().header("Range") != null && response.code() == 200) {
          call.cancel();
        }
      }
    }
  }

  private OkHttpClient client(
      HttpUrl url, boolean mayBePlain, Optional<ProxyServer> proxy, Deadline deadline) {
    Trust required = isHome(url) ? trust : network.trust().ofHop(trust, url, deadline);
    OkHttpClient.Builder client = network.cleartext().newBuilder();
    if (url.isHttps()) {
      secure(client, required, files(url));
    } else if (!required.allowsHttp() && (!mayBePlain || TrustPolicy.isLocal(url, deadline))) {
      throw new AgentException(
          ErrorKind.TLS,
          "%s points to %s, which is plain HTTP; give that server TLS, or pass --allow-insecure-registry %s"
              .formatted(registry, Hosts.origin(url), Hosts.of(url)));
    }
    proxy.ifPresent(server -> server.configure(client, () -> proxyTrust(url)));
    return client.build();
  }

  /** A proxy sees its own login and all plain HTTP, so its certificate is always checked. */
  private SSLContext proxyTrust(HttpUrl url) {
    TlsFiles files = files(url);
    return files.context(files.addedTo(network.systemRoots()));
  }

  private void secure(OkHttpClient.Builder client, Trust required, TlsFiles files) {
    boolean verify = required == Trust.VERIFIED;
    TrustManagers trusted =
        verify ? files.addedTo(network.systemRoots()) : TrustManagers.unverified();
    client
        .connectionSpecs(List.of(ConnectionSpec.MODERN_TLS))
        .sslSocketFactory(files.context(trusted).getSocketFactory(), trusted);
    if (!verify) {
      client.hostnameVerifier((name, session) -> true);
    }
  }

  /** As for Docker, a registry's certificates also serve its token service and its storage. */
  private TlsFiles files(HttpUrl url) {
    return TlsFiles.inCertsDirectories(
            Stream.of(registry, Hosts.of(home), Hosts.of(url))
                .distinct()
                .flatMap(host -> network.settings().certsDirectories(host).stream())
                .toList())
        .and(options.tls());
  }

  private Request withHeaders(Request request) {
    Request.Builder changed =
        request.newBuilder().header("User-Agent", "docker-digest/" + Version.NUMBER);
    if (isHome(request.url())) {
      options.applyTo(request, changed);
    }
    return changed.build();
  }

  private boolean isHome(HttpUrl url) {
    return Hosts.origin(url).equals(Hosts.origin(home));
  }

  /** Elsewhere the path may be part of a signed address. */
  private String path(HttpUrl url) {
    return toRegistry && isHome(url) ? url.encodedPath() : "/...";
  }
}
