package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.Optional;
import okhttp3.Request;

/** The way to one registry or mirror, a step at a time. Each step says what it found, or fails. */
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

  /** A proxy looks the registry up itself, so only the proxy's name must be known here. */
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

  public String reachProxy(Deadline deadline) {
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

  /** Makes one request without a login, and says how the connection is secured. */
  public String greet(Deadline deadline) {
    Session session = endpoint.session(deadline);
    Request request =
        new Request.Builder()
            .url(session.root().newBuilder().addPathSegments("v2/").build())
            .build();
    if (session.wire().send(new Query(request, 0, deadline)).status() == 407 && isProxied()) {
      throw Statuses.proxyLogin(proxy().orElseThrow().toString());
    }
    if (!session.root().isHttps()) {
      return "none: plain HTTP, which a loopback or insecure registry may use";
    }
    return session.wire().verifies()
        ? "the certificate is valid"
        : "the certificate is not checked, as the registry is on loopback or insecure, or has"
            + " skip_verify";
  }

  private Optional<ProxyServer> proxy() {
    return network.proxies().of(endpoint.address());
  }

  private AgentException explain(IOException fault, Deadline deadline) {
    return network.faults(name(), endpoint.address(), deadline).explain(fault);
  }
}
