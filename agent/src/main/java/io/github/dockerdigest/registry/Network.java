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
import org.jspecify.annotations.Nullable;

/** What all registries share: the connection pool, the policies and the system's roots. */
final class Network implements AutoCloseable {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private final RegistrySettings settings;
  private final TrustPolicy trust;
  private final Proxies proxies;
  private final RequestMetrics traffic;
  private final Bodies bodies = new Bodies();
  private @Nullable OkHttpClient cleartext;
  private @Nullable TrustManagers systemRoots;

  Network(RegistrySettings settings, EngineRegistryConfig engine, RequestMetrics traffic) {
    this.traffic = traffic;
    this.settings = settings;
    this.trust = new TrustPolicy(settings, engine);
    this.proxies = new Proxies(settings.environment(), engine.proxyVariables());
  }

  RegistrySettings settings() {
    return settings;
  }

  TrustPolicy trust() {
    return trust;
  }

  Proxies proxies() {
    return proxies;
  }

  RequestMetrics traffic() {
    return traffic;
  }

  Bodies bodies() {
    return bodies;
  }

  NetworkFaults faults(String registry, HttpUrl url, Deadline deadline) {
    return new NetworkFaults(url, proxies.of(url), settings.certsDir().resolve(registry), deadline);
  }

  static int connectMillis(Deadline deadline) {
    return millis(deadline.orSooner(Deadline.after(CONNECT_TIMEOUT)));
  }

  /** A socket's time-out. It is rounded up, because 0 would mean for ever. */
  static int millis(Deadline deadline) {
    return (int) Math.min(Integer.MAX_VALUE, deadline.remaining().toMillis() + 1);
  }

  synchronized TrustManagers systemRoots() {
    if (systemRoots == null) {
      systemRoots = TrustManagers.system(settings.environment());
    }
    return systemRoots;
  }

  /** The client that all others derive from. */
  synchronized OkHttpClient cleartext() {
    if (cleartext == null) {
      cleartext = newClient();
    }
    return cleartext;
  }

  /** Allowing only cleartext keeps TLS from loading. */
  static OkHttpClient newClient() {
    return new OkHttpClient.Builder()
        .connectionSpecs(List.of(ConnectionSpec.CLEARTEXT))
        .connectionPool(new ConnectionPool(Endpoint.WIDTH * 2, 90, TimeUnit.SECONDS))
        .proxy(Proxy.NO_PROXY)
        .followRedirects(false)
        .connectTimeout(CONNECT_TIMEOUT)
        // Each request's deadline bounds its reads. Pings find an HTTP/2 connection that died.
        .readTimeout(Duration.ZERO)
        .pingInterval(Duration.ofSeconds(15))
        .build();
  }

  @Override
  public synchronized void close() {
    if (cleartext != null) {
      cleartext.connectionPool().evictAll();
    }
  }
}
