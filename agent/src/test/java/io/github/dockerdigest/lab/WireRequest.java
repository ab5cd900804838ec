package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;

/** An HTTP request as it was sent. Header names are in lower case. */
public record WireRequest(String method, String target, Map<String, String> headers, byte[] body) {
  public static WireRequest of(String method, String target) {
    return new WireRequest(method, target, Map.of("host", "lab"), new byte[0]);
  }

  public WireRequest withBody(String contentType, byte[] content) {
    return new WireRequest(method, target, headers, content)
        .withHeader("content-type", contentType);
  }

  public WireRequest withHeader(String name, String value) {
    return new WireRequest(method, target, Wire.with(headers, name, value), body);
  }

  public WireRequest withTarget(String other) {
    return new WireRequest(method, other, headers, body);
  }

  public JsonNode json() {
    return Lab.parse(new String(body, UTF_8));
  }

  /** Whether the agent sent it, and not the engine or another tool. */
  public boolean fromAgent() {
    return headers.getOrDefault("user-agent", "").startsWith("docker-digest/");
  }

  public boolean mutates() {
    return !method.equals("GET") && !method.equals("HEAD");
  }

  /** The method and target without the Engine API's version: {@code GET /info}. */
  public String line() {
    return method + " " + target.replaceFirst("^/v1\\.\\d+/", "/");
  }

  @Override
  public String toString() {
    return line();
  }
}
