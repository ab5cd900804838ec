package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lines;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Requests the status of a resident agent, over its socket. */
public final class StatusClient {
  private static final int REPLY_LIMIT = 32 << 20;

  private StatusClient() {}

  public static JsonNode ask(Path socket, Deadline deadline) {
    FutureTask<JsonNode> reply = new FutureTask<>(() -> exchange(socket));
    Threads.daemon(reply).start();
    try {
      return reply.get(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      String remedy =
          Text.cause(e).contains("denied")
              ? "run this command as the agent's user"
              : "start `docker-digest serve`, or use `check`";
      throw new AgentException(
          ErrorCode.AGENT_UNREACHABLE,
          "no resident agent answers at %s (%s); %s".formatted(socket, Text.cause(e), remedy));
    } catch (TimeoutException | InterruptedException e) {
      throw new AgentException(
          ErrorCode.AGENT_TIMEOUT,
          "the agent at %s did not answer within %s; restart it".formatted(socket, deadline));
    } finally {
      reply.cancel(true);
    }
  }

  private static JsonNode exchange(Path socket) throws IOException {
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      Channels.newOutputStream(channel).write("{\"op\":\"status\"}\n".getBytes(UTF_8));
      byte[] line = new Lines(Channels.newInputStream(channel), REPLY_LIMIT).next();
      JsonNode status = line == null ? Json.object() : Json.parse(line);
      if (!status.has("degraded")) {
        throw new IOException("the reply has no status");
      }
      return status;
    }
  }
}
