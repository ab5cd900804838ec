package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.Credentials;
import java.net.Authenticator;
import java.net.PasswordAuthentication;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Supplies proxy credentials to the JDK's SOCKS client, which reads them only from the JVM's
 * default authenticator.
 */
final class SocksLogins extends Authenticator {
  private static final SocksLogins INSTANCE = new SocksLogins();

  private final Map<String, Credentials> byProxy = new ConcurrentHashMap<>();

  private SocksLogins() {}

  static void register(String host, int port, Credentials login) {
    INSTANCE.byProxy.put(host + " " + port, login);
    Authenticator.setDefault(INSTANCE);
  }

  @Override
  protected @Nullable PasswordAuthentication getPasswordAuthentication() {
    Credentials login = byProxy.get(getRequestingHost() + " " + getRequestingPort());
    return login != null && "SOCKS5".equals(getRequestingProtocol())
        ? new PasswordAuthentication(login.username(), login.password().toCharArray())
        : null;
  }
}
