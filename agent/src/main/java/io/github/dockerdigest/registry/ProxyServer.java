package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.util.Optional;
import okhttp3.HttpUrl;

/** A proxy, and the variable that names it. */
record ProxyServer(
    Proxy.Type type, String host, int port, Optional<Credentials> login, String source) {

  /** The value may hold a password, so no failure quotes it. */
  static ProxyServer parse(String value, String source) {
    String[] parts = (value.contains("://") ? value : "http://" + value).strip().split("://", 2);
    boolean socks = parts[0].matches("(?i)socks5h?");
    HttpUrl url = HttpUrl.parse("http://" + parts[1]);
    if (url == null || !(socks || parts[0].equalsIgnoreCase("http"))) {
      throw new Failure(
          ErrorKind.CONFIG,
          source
              + " is not a proxy that the agent can use; write http://[user:password@]host:port"
              + " or socks5://host:port, with special characters in the password as %XX");
    }
    return new ProxyServer(
        socks ? Proxy.Type.SOCKS : Proxy.Type.HTTP,
        url.host(),
        socks && !parts[1].matches(".*:[0-9]+/?") ? 1080 : url.port(),
        url.username().isEmpty()
            ? Optional.empty()
            : Optional.of(Credentials.basic(url.username(), url.password())),
        source);
  }

  /** Unresolved, so that the lookup happens within the call's deadline. */
  Proxy toJava() {
    return new Proxy(type, InetSocketAddress.createUnresolved(host, port));
  }

  @Override
  public String toString() {
    return "the proxy " + host + ":" + port + " (" + source + ")";
  }
}
