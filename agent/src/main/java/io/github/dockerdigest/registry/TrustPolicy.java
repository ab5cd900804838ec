package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.Deadline;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import okhttp3.HttpUrl;

/** Applies the user's and the engine's lists of insecure registries. */
final class TrustPolicy {
  /** Behind a proxy a name may not resolve at all, and the lookup must not use up the deadline. */
  private static final Duration LOOKUP_TIMEOUT = Duration.ofSeconds(2);

  private final Set<String> hosts = new HashSet<>();
  private final List<Cidr> ranges = new ArrayList<>();

  TrustPolicy(RegistrySettings settings, EngineRegistryConfig engine) {
    settings.insecureRegistries().forEach(this::add);
    engine.insecureHosts().forEach(this::add);
    engine.insecureCidrs().forEach(this::add);
  }

  Trust of(HttpUrl url, Deadline deadline) {
    if (isDockerHub(url)) {
      return Trust.VERIFIED;
    }
    if (hosts.contains(Hosts.of(url)) || hosts.contains(url.host() + ":" + url.port())) {
      return Trust.INSECURE;
    }
    if (Hosts.isLoopback(url.host())) {
      return Trust.LOOPBACK;
    }
    List<InetAddress> listed =
        (ranges.isEmpty() ? List.<InetAddress>of() : addresses(url.host(), deadline))
            .stream()
                .filter(address -> ranges.stream().anyMatch(range -> range.contains(address)))
                .toList();
    if (listed.isEmpty()) {
      return Trust.VERIFIED;
    }
    return listed.stream().allMatch(InetAddress::isLoopbackAddress)
        ? Trust.LOOPBACK
        : Trust.INSECURE;
  }

  /**
   * The trust for a token service or a redirect target. As in Docker, it is insecure if the
   * registry is. The exceptions are Docker Hub, which is always verified, and literal link-local
   * addresses, at which clouds serve secrets over plain HTTP. A verified registry cannot redirect
   * the agent to plain HTTP on this host.
   */
  Trust ofHop(Trust registry, HttpUrl url, Deadline deadline) {
    boolean linkLocal =
        Hosts.literal(url.host()).filter(InetAddress::isLinkLocalAddress).isPresent();
    boolean inherits = !linkLocal && !isDockerHub(url);
    if (registry == Trust.INSECURE && inherits) {
      return Trust.INSECURE;
    }
    Trust hopTrust = of(url, deadline);
    if (registry.allowsHttp() || hopTrust == Trust.INSECURE) {
      return hopTrust;
    }
    return inherits ? registry : Trust.VERIFIED;
  }

  private static boolean isDockerHub(HttpUrl url) {
    return url.host().matches("(.*\\.)?docker\\.io\\.?");
  }

  /**
   * Whether the URL points to this host or a link-local address, which a remote registry must not
   * redirect to.
   */
  static boolean isLocal(HttpUrl url, Deadline deadline) {
    return Hosts.isLoopback(url.host())
        || addresses(url.host(), deadline).stream()
            .anyMatch(
                address ->
                    address.isLoopbackAddress()
                        || address.isAnyLocalAddress()
                        || address.isLinkLocalAddress());
  }

  private static List<InetAddress> addresses(String name, Deadline deadline) {
    try {
      return Hosts.lookUp(name, deadline.orSooner(Deadline.after(LOOKUP_TIMEOUT)));
    } catch (IOException e) {
      return List.of();
    }
  }

  private void add(String entry) {
    Cidr.parse(entry).ifPresentOrElse(ranges::add, () -> hosts.add(entry.toLowerCase(Locale.ROOT)));
  }
}
