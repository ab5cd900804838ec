package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * The result of a command in a container, as from {@code docker exec}.
 *
 * @param status empty if the command did not end in time. It may still be running, as the engine
 *     cannot stop it
 * @param output the command's last lines, which can hold secrets
 */
public record Exec(OptionalInt status, List<String> output) {
  private static final Duration POLL = Duration.ofMillis(20);

  static Exec run(
      Api api,
      Inspection container,
      List<String> command,
      Map<String, String> variables,
      Duration timeout) {
    String action = "run a command in " + container;
    Deadline deadline = Deadline.after(timeout);
    ObjectNode request = Json.object().put("AttachStdout", true).put("AttachStderr", true);
    command.forEach(request.putArray("Cmd")::add);
    variables.forEach((name, value) -> request.withArrayProperty("Env").add(name + "=" + value));
    String id =
        Json.text(
            api.json(
                    Call.to(action, "POST", "/containers/%s/exec", container.id()).sending(request))
                .path("Id"));
    List<String> output;
    try {
      output =
          Logs.ofExec(
              api,
              Call.to(action, "POST", "/exec/%s/start", id).sending(Json.object()).within(timeout));
    } catch (EngineUnavailableException late) {
      if (late.code() != ErrorCode.ENGINE_TIMEOUT) {
        throw late;
      }
      return new Exec(OptionalInt.empty(), List.of());
    }
    // The output can end before the engine has stored the status.
    Call inspect = Call.to(action, "GET", "/exec/%s/json", id);
    boolean ended = deadline.await(POLL, () -> !api.json(inspect).path("Running").asBoolean());
    return new Exec(
        ended ? OptionalInt.of(api.json(inspect).path("ExitCode").asInt(-1)) : OptionalInt.empty(),
        output);
  }

  /** Whether the runtime could not start the command, for example because the image lacks it. */
  public boolean didNotStart() {
    return output.stream().anyMatch(line -> line.startsWith("OCI runtime exec failed"));
  }
}
