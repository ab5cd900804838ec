package io.github.dockerdigest.registry;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.github.dockerdigest.base.Json;
import java.io.IOException;
import okhttp3.Headers;
import okhttp3.Request;
import okio.ByteString;

/** A server's whole answer to {@code request}, which is the last hop where there were redirects. */
record Reply(Request request, int status, Headers headers, ByteString body) {
  boolean succeeded() {
    return status / 100 == 2;
  }

  String host() {
    return Hosts.of(request.url());
  }

  /** Empty where the header is absent. */
  String header(String name) {
    return requireNonNullElse(headers.get(name), "");
  }

  boolean isWebPage() {
    return header("Content-Type").startsWith("text/html");
  }

  /** A missing node where the body is not JSON. */
  JsonNode json() {
    try {
      return Json.parse(body.toByteArray());
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }
}
