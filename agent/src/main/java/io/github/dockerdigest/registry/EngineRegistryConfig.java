package io.github.dockerdigest.registry;

import java.net.URI;
import java.util.List;
import java.util.Map;

/**
 * How the engine reaches registries.
 *
 * @param mirrors of Docker Hub
 * @param proxyVariables the engine's {@code HTTP_PROXY}, {@code HTTPS_PROXY} and {@code NO_PROXY}
 * @param mirrorsChosen whether {@code mirrors} are the user's choice, and not the engine's
 */
public record EngineRegistryConfig(
    List<String> insecureHosts,
    List<String> insecureCidrs,
    List<URI> mirrors,
    Map<String, String> proxyVariables,
    Kind kind,
    boolean mirrorsChosen) {

  public static final EngineRegistryConfig NONE =
      new EngineRegistryConfig(List.of(), List.of(), List.of(), Map.of(), Kind.UNKNOWN, false);

  /** The program that pulls. Each has configuration files of its own. */
  public enum Kind {
    CLASSIC,
    CONTAINERD,
    PODMAN,
    UNKNOWN
  }

  public EngineRegistryConfig withMirrors(List<URI> others) {
    return new EngineRegistryConfig(
        insecureHosts, insecureCidrs, others, proxyVariables, kind, true);
  }

  /** A proxy's address may hold a password. */
  @Override
  public String toString() {
    return "EngineRegistryConfig[" + kind + "]";
  }

  /** The classic store sends Docker Hub's login to its mirrors, and some of them depend on it. */
  boolean mirrorsGetHubLogin() {
    return kind == Kind.CLASSIC && !mirrorsChosen;
  }
}
