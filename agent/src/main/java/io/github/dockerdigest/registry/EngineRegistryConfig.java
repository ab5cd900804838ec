package io.github.dockerdigest.registry;

import java.net.URI;
import java.util.List;
import java.util.Map;

/**
 * How the engine reaches registries.
 *
 * @param proxyVariables the engine's {@code HTTP_PROXY}, {@code HTTPS_PROXY} and {@code NO_PROXY}
 */
public record EngineRegistryConfig(
    List<String> insecureHosts,
    List<String> insecureCidrs,
    List<URI> mirrors,
    Map<String, String> proxyVariables) {
  public static final EngineRegistryConfig NONE =
      new EngineRegistryConfig(List.of(), List.of(), List.of(), Map.of());

  public EngineRegistryConfig withMirrors(List<URI> others) {
    return new EngineRegistryConfig(insecureHosts, insecureCidrs, others, proxyVariables);
  }
}
