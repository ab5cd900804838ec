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

/** The second socket, on which the user who compiles catalogs can only resolve. */
final class ResolverServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ResolverServer.class);

  private final FleetCache resolver;
  private @Nullable SocketServer door;
  private String user = "";

  ResolverServer(FleetCache resolver) {
    this.resolver = resolver;
  }

  /** A host that has no such user compiles nothing, and gets no socket. */
  synchronized void follow(Settings settings) {
    String wanted = settings.get(Setting.RESOLVER_USER);
    if (door != null && wanted.equals(user)) {
      return;
    }
    close();
    user = wanted;
    try {
      if (!user.equals("none") && SocketServer.canServe(user)) {
        Path path =
            Path.of(settings.socket().toString().replaceFirst("(\\.sock)?$", "-resolver$1"));
        door = SocketServer.open(path, user, () -> new ResolveHandler(resolver));
      }
    } catch (AgentException failure) {
      LOG.warn("catalogs cannot resolve: {}", failure.getMessage());
    }
  }

  @Override
  public synchronized void close() {
    if (door != null) {
      door.close();
      door = null;
    }
  }
}
