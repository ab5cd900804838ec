package io.github.dockerdigest.notify;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.registry.WebClient;
import io.github.dockerdigest.settings.Setting;
import java.io.IOException;
import java.net.URI;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A destination for notifications. Error messages never include its URL, its arguments or its
 * output, which can hold secrets.
 */
interface Receiver {
  /** {@code permanent} is true if another attempt would fail too. */
  record Failure(String cause, boolean permanent) {}

  /** The name of its setting. */
  String name();

  /** Empty on success. */
  Optional<Failure> send(JsonNode body, Deadline deadline);

  private static Optional<Failure> temporary(String cause) {
    return Optional.of(new Failure(cause, false));
  }

  /** Sends each notification as an HTTP POST. */
  record Url(URI address, Supplier<WebClient> client) implements Receiver {
    @Override
    public String name() {
      return Setting.NOTIFY_URL.name();
    }

    @Override
    public Optional<Failure> send(JsonNode body, Deadline deadline) {
      try {
        int status = client.get().post(address, body, deadline);
        boolean permanent = status < 500 && status != 408 && status != 429;
        return status / 100 == 2
            ? Optional.empty()
            : Optional.of(new Failure("status " + status, permanent));
      } catch (AgentException failure) {
        return temporary(failure.kind().toString());
      }
    }
  }

  /** Runs a program for each notification, with one line of JSON on its standard input. */
  record Program(List<String> command, Environment environment) implements Receiver {
    @Override
    public String name() {
      return Setting.NOTIFY_COMMAND.name();
    }

    @Override
    public Optional<Failure> send(JsonNode body, Deadline deadline) {
      String first = command.get(0);
      try {
        String program =
            first.contains("/")
                ? first
                : environment.program(first).map(Path::toString).orElseThrow(IOException::new);
        List<String> resolved =
            Stream.concat(Stream.of(program), command.stream().skip(1)).toList();
        int status = Subprocess.run(resolved, environment, body + "\n", deadline).status();
        return status == 0 ? Optional.empty() : temporary("exit status " + status);
      } catch (IOException | InvalidPathException e) {
        return temporary("its first item is not a program that can start, and no shell splits it");
      } catch (TimeoutException e) {
        return temporary("timeout");
      }
    }
  }
}
