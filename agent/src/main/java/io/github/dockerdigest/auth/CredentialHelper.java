package io.github.dockerdigest.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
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

/**
 * Runs a {@code docker-credential-*} program for one server, at most once. See
 * https://github.com/docker/docker-credential-helpers
 */
final class CredentialHelper {
  private static final Duration TIMEOUT_LIMIT = Duration.ofSeconds(20);
  private static final String NO_LOGIN = "credentials not found in native keychain";

  private final String program;
  private final String server;
  private final String configFile;
  private final Environment environment;
  private final SingleFlight<Supplier<Optional<Login>>> outcome;

  CredentialHelper(String name, String server, String configFile, Environment environment) {
    this.program = "docker-credential-" + Text.printable(name);
    this.server = server;
    this.configFile = configFile;
    this.environment = environment;
    this.outcome = new SingleFlight<>("the credential helper " + program);
  }

  /**
   * An error is cached too, so that a helper that hangs delays the run once instead of once for
   * each image.
   */
  Optional<Login> login(Deadline deadline) {
    return outcome
        .get(deadline, () -> attempt(deadline.orSooner(Deadline.after(TIMEOUT_LIMIT))))
        .get();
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
      throw failed(ErrorCode.TIMEOUT, "did not answer within " + deadline);
    } catch (IOException e) {
      throw failed(ErrorCode.CREDENTIAL_HELPER_FAILED, "did not start (" + Text.cause(e) + ")");
    }
  }

  private Optional<Credentials> read(Subprocess.Result result) {
    String output = result.stdout().strip();
    if (result.status() != 0) {
      if (output.equals(NO_LOGIN)) {
        return Optional.empty();
      }
      // The output may contain the secret, and this message may end up in a Puppet report.
      throw failed(
          ErrorCode.CREDENTIAL_HELPER_FAILED, "failed with exit status " + result.status());
    }
    JsonNode json = parse(output);
    String username = Json.text(json.path("Username"));
    String secret = Json.text(json.path("Secret"));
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
      JsonNode json = Json.parse(output.getBytes(UTF_8));
      if (json.isObject()) {
        return json;
      }
    } catch (IOException e) {
      // The parser's message quotes the output.
    }
    throw failed(ErrorCode.CREDENTIAL_HELPER_FAILED, "printed something other than a JSON object");
  }

  private AgentException missing() {
    return new AgentException(
        ErrorCode.CREDENTIAL_HELPER_FAILED,
        "the credential helper %s is not on PATH; install it, or remove it from %s"
            .formatted(program, configFile));
  }

  private AgentException failed(ErrorCode code, String problem) {
    return new AgentException(
        code,
        "the credential helper %s %s; run `echo %s | %s get` to see why"
            .formatted(program, problem, server, program));
  }
}
