package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The environment variables and proxies with which the user ran {@code compose up} for a service.
 * They can hold secrets.
 *
 * @param proxies the {@code proxies} entry of Docker's {@code config.json}; null to use the agent's
 *     own
 */
record ComposeShell(Map<String, String> variables, @Nullable Map<String, String> proxies) {
  static final ComposeShell EMPTY = new ComposeShell(Map.of(), null);

  static ComposeShell readFrom(JsonNode notes) {
    return new ComposeShell(
        Json.stringMap(notes.path("variables")),
        notes.has("proxies") ? Json.stringMap(notes.path("proxies")) : null);
  }

  /** Compose sets each proxy from {@code config.json} in both upper and lower case. */
  static Map<String, String> proxiesOf(Inspection container) {
    Map<String, String> variables = container.environment();
    Map<String, String> proxies = new TreeMap<>();
    for (String protocol : List.of("http", "https", "ftp", "no", "all")) {
      String name = protocol + "_proxy";
      if (variables.containsKey(name) && variables.containsKey(name.toUpperCase(Locale.ROOT))) {
        proxies.put(protocol + "Proxy", variables.get(name));
      }
    }
    return proxies;
  }

  void writeTo(ObjectNode notes) {
    notes.set("variables", Json.tree(variables));
    if (proxies != null) {
      notes.set("proxies", Json.tree(proxies));
    }
  }

  @Override
  public String toString() {
    return "the variables " + variables.keySet();
  }
}
