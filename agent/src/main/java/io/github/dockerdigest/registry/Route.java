package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.Optional;

/**
 * Tests the connection to one registry or mirror step by step, for the {@code doctor} command. Each
 * step returns a description of its result, or throws.
 */
public final class Route {
  private final Endpoint endpoint;
  private final Network network;

  Route(Endpoint endpoint, Network network) {
    this.endpoint = endpoint;
    this.network = network;
  }

  public String name() {
    return endpoint.name();
  }

  public boolean isProxied() {
    return proxy().isPresent();
  }

  /** A proxy resolves the registry's name itself, so only the proxy's name is resolved here. */
  public String lookUp(Deadline deadline) {
    String host = proxy().map(ProxyServer::host).orElse(endpoint.address().host());
    if (Hosts.literal(host).isPresent()) {
      return host + " needs no lookup";
    }
    try {
      return host + " is " + Hosts.lookUp(host, deadline).get(0).getHostAddress();
    } catch (IOException e) {
      throw explain(e, deadline);
    }
  }

  public String connectToProxy(Deadline deadline) {
    ProxyServer proxy = proxy().orElse(null);
    if (proxy == null) {
      return "none";
    }
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(
          new InetSocketAddress(proxy.host(), proxy.port()), Network.connectMillis(deadline));
      return "through " + proxy;
    } catch (IOException e) {
      throw explain(e, deadline);
    }
  }

  /** Sends one anonymous request, and describes how the connection is secured. */
  public String checkTls(Deadline deadline) {
    Session session = endpoint.session(deadline);
    if (session.transport().send(RegistryRequest.ping(session.root(), deadline)).status() == 407
        && isProxied()) {
      throw StatusErrors.proxyLogin(proxy().orElseThrow().toString());
    }
    if (!session.root().isHttps()) {
      return "none: plain HTTP, which a loopback or insecure registry may use";
    }
    return session.transport().verifies()
        ? "the certificate is valid"
        : "the certificate is not checked, as the registry is on loopback or insecure, or has"
            + " skip_verify";
  }

  private Optional<ProxyServer> proxy() {
    return network.proxies().of(endpoint.address());
  }

  private AgentException explain(IOException error, Deadline deadline) {
    return network.errors(name(), endpoint.address(), deadline).explain(error);
  }
}
