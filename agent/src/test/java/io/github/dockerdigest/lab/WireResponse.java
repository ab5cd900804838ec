package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;

/** An HTTP response, held in memory. Header names are in lower case. */
public record WireResponse(int status, Map<String, String> headers, byte[] body) {
  public static WireResponse of(int status) {
    return new WireResponse(status, Map.of(), new byte[0]);
  }

  public static WireResponse json(int status, Object tree) {
    return new WireResponse(status, Map.of("content-type", "application/json"), Json.bytes(tree));
  }

  public WireResponse withHeader(String name, String value) {
    return new WireResponse(status, Wire.with(headers, name, value), body);
  }

  public WireResponse withBody(String content) {
    byte[] bytes = content.getBytes(UTF_8);
    return new WireResponse(status, headers, bytes).withHeader("content-length", "" + bytes.length);
  }

  /** Declares the full length, but sends half of the body. */
  public WireResponse cutShort() {
    return new WireResponse(status, headers, Arrays.copyOf(body, body.length / 2))
        .withHeader("content-length", "" + body.length);
  }

  public WireResponse withJson(Consumer<JsonNode> edit) {
    JsonNode tree = json();
    edit.accept(tree);
    return withBody(tree.toString());
  }

  public String text() {
    return new String(body, UTF_8);
  }

  public JsonNode json() {
    return Lab.parse(text());
  }

  /** Fails unless the status is 2xx. */
  public WireResponse ok() {
    assertThat(status).as("status of a response that says: %s", text()).isBetween(200, 299);
    return this;
  }
}
