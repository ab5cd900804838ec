package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.TrustManagers;
import io.github.dockerdigest.base.Deadline;
import java.net.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;

/**
 * The HTTP client, policies and root certificates that all registries share.
 *
 * @param client the client that all others are derived from
 */
record Network(
    RegistrySettings settings,
    TrustPolicy trust,
    Proxies proxies,
    RequestMetrics metrics,
    Bodies bodies,
    TrustManagers systemRoots,
    OkHttpClient client) {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  Network(RegistrySettings settings, EngineRegistryConfig engine, RequestMetrics metrics) {
    this(
        settings,
        new TrustPolicy(settings, engine),
        new Proxies(settings.environment(), engine.proxyVariables()),
        metrics,
        new Bodies(),
        TrustManagers.system(settings.environment()),
        newClient());
  }

  NetworkErrors errors(String registry, HttpUrl url, Deadline deadline) {
    return new NetworkErrors(url, proxies.of(url), settings.certsDir().resolve(registry), deadline);
  }

  static int connectMillis(Deadline deadline) {
    return millis(deadline.orSooner(Deadline.after(CONNECT_TIMEOUT)));
  }

  /** A socket timeout. It is rounded up, because 0 means no timeout. */
  static int millis(Deadline deadline) {
    return (int) Math.min(Integer.MAX_VALUE, deadline.remaining().toMillis() + 1);
  }

  /** Allows only plain HTTP, so that the JDK's TLS classes are not loaded until they are needed. */
  private static OkHttpClient newClient() {
    return new OkHttpClient.Builder()
        .connectionSpecs(List.of(ConnectionSpec.CLEARTEXT))
        .connectionPool(
            new ConnectionPool(Endpoint.MAX_CONCURRENT_REQUESTS * 2, 90, TimeUnit.SECONDS))
        .proxy(Proxy.NO_PROXY)
        .followRedirects(false)
        .connectTimeout(CONNECT_TIMEOUT)
        // Each request's deadline limits its reads. Pings detect a dead HTTP/2 connection.
        .readTimeout(Duration.ZERO)
        .pingInterval(Duration.ofSeconds(15))
        .build();
  }
}
