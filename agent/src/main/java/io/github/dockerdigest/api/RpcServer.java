package io.github.dockerdigest.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lines;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers one client, a line for a line. Each subclass is one set of operations. */
public abstract class RpcServer {
  private static final Logger LOG = LoggerFactory.getLogger(RpcServer.class);
  // Protocol 2 only adds fields, so one implementation serves both.
  private static final List<String> PROTOCOLS = List.of("1", "2");
  private static final int LINE_LIMIT = 8 << 20;

  /** Serves until the input ends. */
  public final void serve(InputStream input, OutputStream output) throws IOException {
    Lines lines = new Lines(input, LINE_LIMIT);
    while (true) {
      Object reply;
      try {
        byte[] line = lines.next();
        if (line == null) {
          return;
        }
        reply = answer(new Fields(Json.parse(line)));
      } catch (JsonProcessingException | Lines.TooLong e) {
        // The parser's message would quote the line, and so perhaps a password.
        reply =
            error(
                new AgentException(
                    ErrorKind.CONFIG, "a request is one line of JSON, 8 MiB at most"));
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

  /** Reads the request's fields. The work begins only once none is left over. */
  abstract Supplier<Object> prepare(String operation, Fields request);

  static Supplier<Object> greeting(Fields request) {
    String protocol = request.required("protocol", Function.identity());
    if (!PROTOCOLS.contains(protocol)) {
      throw new AgentException(
          ErrorKind.CONFIG,
          "docker-digest %s supports protocols %s, not %s; use the same version of the agent and the module"
              .formatted(
                  Version.NUMBER, String.join(" and ", PROTOCOLS), Text.printable(protocol)));
    }
    return () ->
        Json.object().put("protocol", Integer.parseInt(protocol)).put("version", Version.NUMBER);
  }

  private Object answer(Fields request) {
    Supplier<Object> work = prepare(request.required("op", Function.identity()), request);
    request.requireNoOthers();
    return work.get();
  }

  private static Object error(AgentException failure) {
    return Map.of("error", ErrorInfo.of(failure));
  }
}
