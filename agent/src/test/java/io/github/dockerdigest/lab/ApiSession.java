package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.List;

/**
 * Puppet's side of docs/protocol.md. Requests are JSON with single quotes, as in {@link Lab#json}.
 */
public final class ApiSession {
  private final OutputStream requests;
  private final BufferedReader replies;

  /** The reply to {@code plan} or {@code apply}. */
  public record Verdict(JsonNode json) {
    public Verdict is(String verdict) {
      assertThat(json.path("verdict").asText()).as("verdict of %s", json).isEqualTo(verdict);
      return this;
    }

    public Verdict says(String... words) {
      assertThat(json.path("message").asText()).contains(words);
      return this;
    }

    public List<String> warnings() {
      return Json.strings(json.path("warnings"));
    }
  }

  public ApiSession(OutputStream requests, InputStream replies) {
    this.requests = requests;
    this.replies = new BufferedReader(new InputStreamReader(replies, UTF_8));
  }

  public JsonNode ask(String request, Object... arguments) {
    return sendLine(Lab.json(request, arguments).toString());
  }

  public Verdict plan(String resource, Object... arguments) {
    return new Verdict(ask("{'op':'plan','resource':" + resource + "}", arguments));
  }

  public Verdict apply(String resource, Object... arguments) {
    return new Verdict(ask("{'op':'apply','resource':" + resource + "}", arguments));
  }

  /** Sends the requests of a Puppet run with one resource, and returns the last verdict. */
  public Verdict converge(String resource, Object... arguments) {
    assertThat(ask("{'op':'prefetch','resources':[" + resource + "]}", arguments)).isEmpty();
    Verdict plan = plan(resource, arguments);
    return plan.json().path("verdict").asText().equals("change")
        ? apply(resource, arguments)
        : plan;
  }

  public JsonNode sendLine(String line) {
    Unchecked.run(
        () -> {
          requests.write((line + "\n").getBytes(UTF_8));
          requests.flush();
        });
    String reply = Unchecked.get(replies::readLine);
    assertThat(reply).as("the reply to %s", line).isNotNull();
    return Lab.parse(reply);
  }
}
