package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * A proxy server.
 *
 * @param tls whether the connection to the proxy itself is encrypted
 * @param source the variable that configures it
 */
record ProxyServer(
    Proxy.Type type,
    boolean tls,
    String host,
    int port,
    Optional<Credentials> login,
    String source) {

  /** The value may contain a password, so errors never quote it. */
  static ProxyServer parse(String value, String source) {
    String[] parts = (value.contains("://") ? value : "http://" + value).strip().split("://", 2);
    boolean socks = parts[0].matches("(?i)socks5h?");
    HttpUrl url = HttpUrl.parse((socks ? "http" : parts[0]) + "://" + parts[1]);
    if (url == null) {
      throw new AgentException(
          ErrorCode.INVALID_SETTING,
          source
              + " is not a proxy that the agent can use; write http://, https:// or socks5://"
              + " and [user:password@]host:port, with special characters in the password as %XX");
    }
    return new ProxyServer(
        socks ? Proxy.Type.SOCKS : Proxy.Type.HTTP,
        url.isHttps(),
        url.host(),
        socks && !parts[1].matches(".*:[0-9]+/?") ? 1080 : url.port(),
        url.username().isEmpty()
            ? Optional.empty()
            : Optional.of(Credentials.basic(url.username(), url.password())),
        source);
  }

  /** Sends a client's requests through this proxy. */
  void configure(OkHttpClient.Builder client, Supplier<SSLContext> trust) {
    // Unresolved, so that the lookup happens within the call's deadline.
    client.proxy(new Proxy(type, InetSocketAddress.createUnresolved(host, port)));
    if (tls) {
      client.socketFactory(new TlsProxySockets(this, trust.get()));
    }
    if (type == Proxy.Type.SOCKS) {
      login.ifPresent(credentials -> SocksLogins.register(host, port, credentials));
    } else {
      login.ifPresent(
          credentials ->
              client.proxyAuthenticator((route, response) -> logIn(response, credentials)));
    }
  }

  @Override
  public String toString() {
    return "the proxy " + host + ":" + port + " (" + source + ")";
  }

  private static @Nullable Request logIn(Response rejection, Credentials login) {
    Request request = rejection.request();
    // A 407 inside the tunnel comes from the registry, which must not get the proxy's password.
    return request.header("Proxy-Authorization") != null || rejection.handshake() != null
        ? null
        : request.newBuilder().header("Proxy-Authorization", "Basic " + login.encoded()).build();
  }
}
