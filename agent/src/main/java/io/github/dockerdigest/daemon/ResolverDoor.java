package io.github.dockerdigest.daemon;

import io.github.dockerdigest.api.Resolving;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.fleet.Resolver;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The second socket, on which the user who compiles catalogs can only resolve. */
final class ResolverDoor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ResolverDoor.class);

  private final Resolver resolver;
  private @Nullable SocketDoor door;
  private String user = "";

  ResolverDoor(Resolver resolver) {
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
      if (!user.equals("none") && SocketDoor.canServe(user)) {
        Path path =
            Path.of(settings.socket().toString().replaceFirst("(\\.sock)?$", "-resolver$1"));
        door = SocketDoor.open(path, user, () -> new Resolving(resolver));
      }
    } catch (Failure failure) {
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
