package io.github.dockerdigest.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Repository;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request to the Engine API.
 *
 * @param action follows the words "could not" in an error message
 * @param target the URL's path and query
 * @param body JSON, or a binary node for a tar archive
 * @param timeout null for the default
 */
record Call(
    String action,
    String method,
    String target,
    @Nullable JsonNode body,
    Map<String, String> headers,
    @Nullable Duration timeout) {

  /** Each {@code %s} in {@code path} is replaced by one of {@code names}, URL-encoded. */
  static Call to(String action, String method, String path, String... names) {
    Object[] escaped = Arrays.stream(names).map(name -> escape(name).replace("%2F", "/")).toArray();
    return new Call(action, method, path.formatted(escaped), null, Map.of(), null);
  }

  boolean onlyReads() {
    return method.equals("GET") || method.equals("HEAD");
  }

  Call query(String name, Object value) {
    String parameter = (target.contains("?") ? "&" : "?") + name + "=" + escape(value.toString());
    return new Call(action, method, target + parameter, body, headers, timeout);
  }

  Call sending(JsonNode json) {
    return new Call(action, method, target, json, headers, timeout);
  }

  Call within(Duration limit) {
    return new Call(action, method, target, body, headers, limit);
  }

  /** The engine never reads Docker's credentials itself, so each pull must carry them. */
  Call as(Optional<Credentials> login, Repository repository) {
    if (login.isEmpty()) {
      return this;
    }
    ObjectNode auth =
        Json.object()
            .put("username", login.get().username())
            .put("password", login.get().password())
            .put("identitytoken", login.get().identityToken())
            .put("registrytoken", login.get().registryToken())
            .put(
                "serveraddress",
                repository.onDockerHub() ? "https://index.docker.io/v1/" : repository.host());
    String header = Base64.getUrlEncoder().encodeToString(Json.bytes(auth));
    return new Call(action, method, target, body, Map.of("X-Registry-Auth", header), timeout);
  }

  /** Omits the headers and the body, which hold secrets. */
  @Override
  public String toString() {
    return method + " " + target;
  }

  private static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
