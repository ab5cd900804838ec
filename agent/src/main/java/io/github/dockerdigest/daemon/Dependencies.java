package io.github.dockerdigest.daemon;

import io.github.dockerdigest.fleet.Sources;
import io.github.dockerdigest.registry.Quota;
import io.github.dockerdigest.registry.RequestMetrics;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.sync.Host;
import java.util.Map;

/** What the resident agent needs from whoever wires it. */
public interface Dependencies {
  /** Reads the settings as they are now. */
  Settings settings();

  Host host(Settings settings);

  Sources sources(Settings settings);

  /** Drops connections, so that certificates are read again. */
  void reconnect();

  Map<String, Quota> quotas();

  RequestMetrics traffic();
}
