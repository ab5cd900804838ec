package io.github.dockerdigest.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lines;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves one client: a line of JSON for each request and reply. See docs/protocol.md. */
public abstract class RpcServer {
  private static final Logger LOG = LoggerFactory.getLogger(RpcServer.class);
  // Protocol 2 only adds fields, so one implementation serves both.
  private static final List<String> PROTOCOLS = List.of("1", "2");
  private static final int LINE_LIMIT = 8 << 20;

  /** Serves until the input ends. */
  public final void serve(InputStream input, OutputStream output) throws IOException {
    try {
      answer(input, output);
    } finally {
      disconnected();
    }
  }

  /** Called once, after the last request. */
  void disconnected() {}

  private void answer(InputStream input, OutputStream output) throws IOException {
    Lines lines = new Lines(input, LINE_LIMIT);
    while (true) {
      Object reply;
      try {
        byte[] line = lines.next();
        if (line == null) {
          return;
        }
        reply = dispatch(Json.parse(line));
      } catch (JsonProcessingException | Lines.TooLong e) {
        // The parser's message would quote the line, which may hold a password.
        reply = error(Requests.invalid("a request must be one line of JSON, of at most 8 MiB"));
      } catch (AgentException failure) {
        reply = error(failure);
      } catch (RuntimeException bug) {
        LOG.debug("unexpected failure", bug);
        reply = error(AgentException.unexpected(bug));
      }
      output.write((Json.string(reply) + "\n").getBytes(UTF_8));
      output.flush();
    }
  }

  /** Returns the reply. {@code request} has all fields but {@code op}. */
  abstract Object handle(String operation, JsonNode request);

  /** Returns the reply to {@code hello}, if the client uses a supported protocol. */
  static Object greeting(String protocol) {
    if (!PROTOCOLS.contains(protocol)) {
      throw new AgentException(
          ErrorCode.UNSUPPORTED_REQUEST,
          "docker-digest %s supports protocols %s, not %s; use the same version of the agent and the module"
              .formatted(
                  Version.NUMBER, String.join(" and ", PROTOCOLS), Text.printable(protocol)));
    }
    return Json.object().put("protocol", Integer.parseInt(protocol)).put("version", Version.NUMBER);
  }

  private Object dispatch(JsonNode request) {
    if (!(request instanceof ObjectNode fields) || !fields.path("op").isTextual()) {
      throw Requests.invalid("op is missing; a request must be a JSON object with that field");
    }
    return handle(fields.remove("op").asText(), fields);
  }

  private static Object error(AgentException failure) {
    return Map.of("error", ErrorInfo.of(failure));
  }
}
