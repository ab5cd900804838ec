package io.github.dockerdigest.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.SingleFlight;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** One question to a {@code docker-credential-*} program, which is asked once. */
final class CredentialHelper {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final String NO_LOGIN = "credentials not found in native keychain";

  private final String program;
  private final String server;
  private final String namedIn;
  private final Environment environment;
  private final SingleFlight<Supplier<Optional<Login>>> outcome;

  CredentialHelper(String name, String server, String namedIn, Environment environment) {
    this.program = "docker-credential-" + Text.printable(name);
    this.server = server;
    this.namedIn = namedIn;
    this.environment = environment;
    this.outcome = new SingleFlight<>("the credential helper " + program);
  }

  /** A failure is kept too, so that a helper that hangs costs one wait and not one an image. */
  Optional<Login> login(Deadline deadline) {
    return outcome.get(deadline, () -> attempt(deadline.orSooner(Deadline.after(PATIENCE)))).get();
  }

  private Supplier<Optional<Login>> attempt(Deadline deadline) {
    try {
      Optional<Login> login = read(run(deadline)).map(found -> new Login(found, program));
      return () -> login;
    } catch (AgentException failure) {
      return () -> {
        throw failure;
      };
    }
  }

  private Subprocess.Result run(Deadline deadline) {
    Path path = environment.program(program).orElseThrow(this::missing);
    try {
      return Subprocess.run(List.of(path.toString(), "get"), environment, server, deadline);
    } catch (TimeoutException e) {
      throw failed(ErrorKind.TIMEOUT, "did not answer within " + deadline);
    } catch (IOException e) {
      throw failed(ErrorKind.UNAUTHORIZED, "did not start (" + Text.cause(e) + ")");
    }
  }

  private Optional<Credentials> read(Subprocess.Result result) {
    String output = result.stdout().strip();
    if (result.status() != 0) {
      if (output.equals(NO_LOGIN)) {
        return Optional.empty();
      }
      // What it printed may hold the secret, and this message may reach a Puppet report.
      throw failed(ErrorKind.UNAUTHORIZED, "failed with exit status " + result.status());
    }
    JsonNode answer = parse(output);
    String username = Json.text(answer.path("Username"));
    String secret = Json.text(answer.path("Secret"));
    if (secret.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        username.equals("<token>")
            ? new Credentials("", "", secret, "")
            : Credentials.basic(username, secret));
  }

  private JsonNode parse(String output) {
    try {
      JsonNode answer = Json.parse(output.getBytes(UTF_8));
      if (answer.isObject()) {
        return answer;
      }
    } catch (IOException e) {
      // The parser's message quotes the output.
    }
    throw failed(ErrorKind.UNAUTHORIZED, "printed something other than a JSON object");
  }

  private AgentException missing() {
    return new AgentException(
        ErrorKind.UNAUTHORIZED,
        "the credential helper %s is not on PATH; install it, or remove it from %s"
            .formatted(program, namedIn));
  }

  private AgentException failed(ErrorKind kind, String what) {
    return new AgentException(
        kind,
        "the credential helper %s %s; run `echo %s | %s get` to see why"
            .formatted(program, what, server, program));
  }
}
