package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.TlsFiles;
import io.github.dockerdigest.auth.TrustManagers;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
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
import okio.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last interceptor: sends one HTTP request, to the registry or to a server that the registry
 * refers to.
 */
final class HttpTransport implements Interceptor {
  private static final Logger LOG = LoggerFactory.getLogger(HttpTransport.class);
  private static final int MAX_ORIGINS = 64;

  private final Network network;
  private final String registry;
  private final HttpUrl registryUrl;
  private final Trust trust;
  private final HostOptions options;
  private final boolean toRegistry;
  private final Map<String, SingleFlight<OkHttpClient>> clients = new ConcurrentHashMap<>();

  /**
   * {@code registry} is the server's name in certs.d and in the metrics. {@code toRegistry} is
   * false only for {@link #toWebServer}.
   */
  HttpTransport(
      Network network,
      String registry,
      HttpUrl registryUrl,
      Trust trust,
      HostOptions options,
      boolean toRegistry) {
    this.options = options;
    this.toRegistry = toRegistry;
    this.network = network;
    this.registry = registry;
    this.registryUrl = registryUrl;
    this.trust = trust;
  }

  /**
   * For a server that is not a registry. Its paths are not logged, and its requests are not counted
   * in the metrics.
   */
  static HttpTransport toWebServer(Network network, HttpUrl url) {
    return new HttpTransport(
        network,
        Hosts.of(url),
        url,
        url.isHttps() ? Trust.VERIFIED : Trust.INSECURE,
        HostOptions.NONE,
        false);
  }

  @Override
  public Response send(RegistryRequest request) {
    HttpUrl url = request.url();
    Optional<ProxyServer> proxy = network.proxies().of(url);
    if (clients.size() > MAX_ORIGINS) {
      clients.clear();
    }
    BlobRequest blobRequest = request.http().tag(BlobRequest.class);
    boolean mayBePlain = !url.isHttps() && PlainHttp.isAllowed(request.http());
    OkHttpClient client =
        clients
            .computeIfAbsent(
                Hosts.origin(url) + (mayBePlain ? " without a login" : ""), SingleFlight::new)
            .get(request.deadline(), () -> client(url, mayBePlain, proxy, request.deadline()));
    Call call =
        (blobRequest == null
                ? FreshConnection.clientFor(request.http(), client)
                : blobRequest.adapt(client))
            .newCall(withHeaders(request.http()));
    long start = System.nanoTime();
    String code = "error";
    try {
      Deadline end =
          blobRequest == null ? request.deadline() : blobRequest.responseDeadline(request);
      Response response = Background.await(end, () -> exchange(call, request, blobRequest));
      code = String.valueOf(response.status());
      LOG.debug(
          "{} {}{}: {}",
          request.http().method(),
          Hosts.origin(url),
          loggablePath(url),
          response.status());
      return response;
    } catch (IOException e) {
      call.cancel();
      throw network.errors(registry, url, request.deadline()).explain(e);
    } finally {
      if (toRegistry) {
        network
            .metrics()
            .count(new RequestMetrics.Kind(registry, request.http().method(), code), start);
      }
    }
  }

  /** Whether the registry's own certificate is checked. */
  boolean verifies() {
    return trust == Trust.VERIFIED;
  }

  private Response exchange(Call call, RegistryRequest request, @Nullable BlobRequest blobRequest)
      throws IOException {
    okhttp3.Response raw = call.execute();
    if (blobRequest != null && blobRequest.keepOpen(raw)) {
      return new Response(request.http(), raw.code(), raw.headers(), ByteString.EMPTY);
    }
    try (raw) {
      try {
        return new Response(
            request.http(), raw.code(), raw.headers(), network.bodies().read(raw, request));
      } catch (IOException e) {
        throw new NetworkErrors.TruncatedBody(e);
      } finally {
        // A server that ignores Range sends the whole blob, and close() would keep reading it.
        if (request.http().header("Range") != null && raw.code() == 200) {
          call.cancel();
        }
      }
    }
  }

  private OkHttpClient client(
      HttpUrl url, boolean mayBePlain, Optional<ProxyServer> proxy, Deadline deadline) {
    Trust required = isRegistry(url) ? trust : network.trust().ofHop(trust, url, deadline);
    OkHttpClient.Builder client = network.client().newBuilder();
    if (url.isHttps()) {
      secure(client, required, files(url));
    } else if (!required.allowsHttp() && (!mayBePlain || TrustPolicy.isLocal(url, deadline))) {
      throw new AgentException(
          ErrorCode.TLS,
          "%s points to %s, which is plain HTTP; give that server TLS, or pass --allow-insecure-registry %s"
              .formatted(registry, Hosts.origin(url), Hosts.of(url)));
    }
    proxy.ifPresent(server -> server.configure(client, () -> proxyTrust(url)));
    return client.build();
  }

  /**
   * A proxy receives its own credentials and all plain HTTP, so its certificate is always verified.
   */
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

  /** As in Docker, a registry's certificates also apply to its token service and its storage. */
  private TlsFiles files(HttpUrl url) {
    return TlsFiles.inCertsDirectories(
            Stream.of(registry, Hosts.of(registryUrl), Hosts.of(url))
                .distinct()
                .flatMap(host -> network.settings().certsDirectories(host).stream())
                .toList())
        .and(options.tls());
  }

  private Request withHeaders(Request http) {
    Request.Builder changed =
        http.newBuilder().header("User-Agent", "docker-digest/" + Version.NUMBER);
    if (isRegistry(http.url())) {
      options.applyTo(http, changed);
    }
    return changed.build();
  }

  private boolean isRegistry(HttpUrl url) {
    return Hosts.origin(url).equals(Hosts.origin(registryUrl));
  }

  /** On other hosts the path may be part of a signed URL. */
  private String loggablePath(HttpUrl url) {
    return toRegistry && isRegistry(url) ? url.encodedPath() : "/...";
  }
}
