package io.github.dockerdigest.verify;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.TempDir;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs cosign to check a keyless signature's certificate, transparency log entry and timestamps.
 * cosign gets the signature as a file, so it needs no registry login.
 */
record CosignProgram(Environment environment) {
  /**
   * The only environment variables that cosign gets. It can read any flag from a variable,
   * including the flags that switch a check off.
   */
  private static final Pattern PASSED_ON =
      Pattern.compile(
          "HOME|PATH|TMPDIR|SSL_CERT_(FILE|DIR)|TUF_(ROOT|MIRROR|ROOT_JSON)|(?i:(https?|no)_proxy)");

  /** Recognizes errors that are not about the signature. cosign exits with 1 for both kinds. */
  private static final Pattern OWN_FAILURE =
      Pattern.compile("(?i)unknown (flag|command)|trusted[ _]?root|\\btuf\\b");

  Path path() {
    return environment
        .program("cosign")
        .orElseThrow(
            () ->
                new AgentException(
                    ErrorCode.PROGRAM_NOT_FOUND,
                    "verify: keyless signatures need cosign, which is not on PATH; install cosign"
                        + " 2.6 or later"));
  }

  /** Without a {@code trustedRoot}, cosign fetches Sigstore's public one. */
  void verify(
      Claim.Keyless claim,
      SigningCertificate.Subject subject,
      @Nullable Path trustedRoot,
      Deadline deadline)
      throws Rejection {
    List<String> command =
        new ArrayList<>(
            List.of(
                path().toString(),
                "verify-blob",
                "--new-bundle-format",
                "--certificate-identity=" + subject.identity(),
                "--certificate-oidc-issuer=" + subject.issuer()));
    if (trustedRoot != null) {
      command.add("--trusted-root=" + trustedRoot);
    }
    // cosign otherwise ignores timestamps, and an entry of Rekor v2 has no time of its own.
    if (!claim
        .bundle()
        .at("/verificationMaterial/timestampVerificationData/rfc3161Timestamps")
        .isEmpty()) {
      command.add("--use-signed-timestamps");
    }
    Subprocess.Result result = run(command, claim, deadline);
    if (result.status() == 0) {
      return;
    }
    String message =
        Text.printable(
            result
                .stderr()
                .lines()
                .filter(line -> line.startsWith("Error: "))
                .findFirst()
                .map(line -> line.substring("Error: ".length()))
                .orElse(result.stderr()));
    if (result.status() != 1 || OWN_FAILURE.matcher(message).find()) {
      throw failure("exited with status %d: %s".formatted(result.status(), message));
    }
    throw new Rejection(
        "a signature in the name of %s that cosign refuses (%s)"
            .formatted(subject.identity(), message));
  }

  private Subprocess.Result run(List<String> command, Claim.Keyless claim, Deadline deadline) {
    Map<String, String> variables = new HashMap<>(environment.variables());
    variables.keySet().removeIf(name -> !PASSED_ON.matcher(name).matches());
    try (TempDir directory = TempDir.create()) {
      // Written from the parsed JSON, so that cosign cannot read a duplicate key differently.
      Path bundle =
          Files.write(directory.path().resolve("bundle.json"), Json.bytes(claim.bundle()));
      return Subprocess.run(
          Stream.concat(
                  command.stream(), Stream.of("--bundle=" + bundle, claim.artifact().toString()))
              .toList(),
          new Environment(variables),
          "",
          deadline);
    } catch (IOException e) {
      throw failure("could not be run: " + Text.cause(e));
    } catch (TimeoutException e) {
      throw new AgentException(
          ErrorCode.TIMEOUT,
          "cosign did not finish within %s; set trusted-root if this host cannot reach Sigstore, or raise --timeout"
              .formatted(deadline));
    }
  }

  private static AgentException failure(String what) {
    return new AgentException(
        ErrorCode.COSIGN_FAILED,
        "cosign "
            + what
            + "; check that it is 2.6 or later, and that trusted-root is valid or Sigstore can be"
            + " reached");
  }
}
