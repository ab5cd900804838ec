package io.github.dockerdigest.daemon;

import io.github.dockerdigest.api.Components;
import io.github.dockerdigest.base.ShutdownGuard;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.fleet.Sources;
import io.github.dockerdigest.registry.Quota;
import io.github.dockerdigest.registry.RequestMetrics;
import io.github.dockerdigest.resolve.RecentTags;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.state.State;
import java.util.Map;

/**
 * What the resident agent needs in addition to the {@link Components} that handle a Puppet request.
 */
public interface Dependencies extends Components {
  State state(Settings settings);

  Engine engine(Settings settings);

  Sources sources(Settings settings);

  /** Makes all resolvers that are created later share this cache of the registries' tag lists. */
  void share(RecentTags lists);

  ShutdownGuard shutdownGuard();

  /** Drops connections, so that certificates are read again. */
  void reconnect();

  Map<String, Quota> quotas();

  RequestMetrics requestMetrics();
}
