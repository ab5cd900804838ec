package io.github.dockerdigest.engine;

import org.slf4j.LoggerFactory;

/** The engine's volumes. */
public final class Volumes {
  private final Api api;

  Volumes(Api api) {
    this.api = api;
  }

  public boolean exists(String name) {
    return api.find(Call.to("inspect volume " + name, "GET", "/volumes/%s", name)).isPresent();
  }

  /** Fails if a container uses the volume. Succeeds if it is gone. */
  public void remove(String name) {
    api.find(Call.to("remove volume " + name, "DELETE", "/volumes/%s", name));
  }

  public void removeIfUnused(String name) {
    try {
      remove(name);
    } catch (EngineRefusal inUse) {
      LoggerFactory.getLogger(Volumes.class).debug("{}", inUse.getMessage());
    }
  }
}
