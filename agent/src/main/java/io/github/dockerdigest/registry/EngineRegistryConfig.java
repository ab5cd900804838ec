package io.github.dockerdigest.registry;

import java.net.URI;
import java.util.List;
import java.util.Map;

/**
 * The engine's registry configuration.
 *
 * @param mirrors the mirrors of Docker Hub
 * @param proxyVariables the engine's {@code HTTP_PROXY}, {@code HTTPS_PROXY} and {@code NO_PROXY}
 * @param mirrorsChosen whether {@code mirrors} come from the agent's settings instead of the engine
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

  /** The engine and image store. Each reads different configuration files. */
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

  /** Omits the proxy variables, which may contain a password. */
  @Override
  public String toString() {
    return "EngineRegistryConfig[" + kind + "]";
  }

  /**
   * Docker's classic (pre-containerd) image store sends Docker Hub's login to its mirrors, and some
   * of them depend on it.
   */
  boolean mirrorsGetHubLogin() {
    return kind == Kind.CLASSIC && !mirrorsChosen;
  }
}
