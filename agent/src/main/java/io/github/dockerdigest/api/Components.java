package io.github.dockerdigest.api;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.resolve.DigestCache;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.settings.Settings;
import java.util.Map;

/** Builds the objects for one request, from the settings as they are at that moment. */
public interface Components {
  Settings settings();

  Environment environment();

  /** Returns a new resolver, with its own {@code State} object and so its own state warnings. */
  Resolver resolver(Settings settings, DigestCache digests);

  /**
   * Throws if the engine's address is invalid. For the images in {@code logins}, those credentials
   * are used instead of Docker's.
   */
  Reconciler reconciler(Settings settings, Resolver resolver, Map<Reference, Credentials> logins);

  default Resolver resolver(Settings settings) {
    return resolver(settings, new DigestCache());
  }

  default Reconciler reconciler(Settings settings) {
    return reconciler(settings, resolver(settings), Map.of());
  }
}
