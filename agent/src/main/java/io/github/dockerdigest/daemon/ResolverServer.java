package io.github.dockerdigest.daemon;

import io.github.dockerdigest.api.ResolveHandler;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The socket for Puppet Server's user. It only resolves tags, and cannot change the host. */
final class ResolverServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ResolverServer.class);

  private final FleetCache resolver;
  private @Nullable SocketServer server;
  private String user = "";

  ResolverServer(FleetCache resolver) {
    this.resolver = resolver;
  }

  /** Opens the socket if the user in {@code resolver-user} exists on this host. */
  synchronized void configure(Settings settings) {
    String wanted = settings.get(Setting.RESOLVER_USER);
    if (server != null && wanted.equals(user)) {
      return;
    }
    close();
    user = wanted;
    try {
      if (!user.equals("none") && SocketServer.canServe(user)) {
        Path path =
            Path.of(settings.socket().toString().replaceFirst("(\\.sock)?$", "-resolver$1"));
        server = SocketServer.open(path, user, () -> new ResolveHandler(resolver));
      }
    } catch (AgentException failure) {
      LOG.warn("Puppet Server will not be able to resolve tags: {}", failure.getMessage());
    }
  }

  @Override
  public synchronized void close() {
    if (server != null) {
      server.close();
      server = null;
    }
  }
}
