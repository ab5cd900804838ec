package io.github.dockerdigest.registry;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.github.dockerdigest.base.Json;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.Headers;
import okhttp3.Request;
import okio.ByteString;

/** A complete HTTP response. After redirects, {@code request} is the last one that was sent. */
record Response(Request request, int status, Headers headers, ByteString body) {
  private static final Pattern NEXT =
      Pattern.compile("<([^<>]*)>[^<]*?;\\s*rel\\s*=\\s*\"?next\\b", Pattern.CASE_INSENSITIVE);

  boolean succeeded() {
    return status / 100 == 2;
  }

  String host() {
    return Hosts.of(request.url());
  }

  /** Empty if the header is absent. */
  String header(String name) {
    return requireNonNullElse(headers.get(name), "");
  }

  /** The target of the link to the next page. See https://www.rfc-editor.org/rfc/rfc8288 */
  Optional<String> nextLink() {
    Matcher link = NEXT.matcher(String.join(",", headers.values("Link")));
    return link.find() ? Optional.of(link.group(1)) : Optional.empty();
  }

  boolean isWebPage() {
    return header("Content-Type").startsWith("text/html");
  }

  /** See https://www.rfc-editor.org/rfc/rfc9110#section-10.2.3 */
  Optional<Duration> retryAfter(Clock clock) {
    String value = header("Retry-After");
    Optional<Duration> delay =
        value.matches("[0-9]{1,18}")
            ? Optional.of(Duration.ofSeconds(Long.parseLong(value)))
            : Optional.ofNullable(headers.getInstant("Retry-After"))
                .map(date -> Duration.between(clock.instant(), date));
    return delay
        .filter(time -> time.compareTo(Duration.ZERO) > 0)
        .map(time -> Collections.min(List.of(time, Throttle.MAX_BACKOFF)));
  }

  /** A missing node if the body is not JSON. */
  JsonNode json() {
    try {
      return Json.parse(body.toByteArray());
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }
}
