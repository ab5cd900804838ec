package io.github.dockerdigest.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.resolve.Resolver;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a large copy in a child process. Fast hashes and ciphers need the JVM's optimising compiler,
 * and the commands {@code api} and {@code serve} turn that compiler off to start faster and use
 * less memory.
 *
 * @param command starts a process that calls {@link #handle}, with the same settings as this one
 */
public record CopyWorker(List<String> command, Environment environment) {
  private static final Logger LOG = LoggerFactory.getLogger(CopyWorker.class);

  /** Below this size, starting a JVM takes longer than the faster hashes and ciphers save. */
  private static final long MIN_BYTES = 50_000_000;

  /**
   * The child has its own timeout for each request. This timeout only detects a child that hangs.
   */
  private static final Duration TIMEOUT = Duration.ofDays(1);

  private static final int REQUEST_LIMIT = 8 << 20;

  /** Static because it depends on the flags of this JVM, and not on any request. */
  private static volatile @Nullable CopyWorker installed;

  /** Sent on stdin, because it contains credentials. */
  private record Request(
      Copy copy,
      @Nullable Credentials sourceLogin,
      @Nullable Credentials targetLogin,
      String caller,
      boolean recheck) {}

  /** From now on, this JVM runs large copies in a child process. */
  public void install() {
    installed = this;
  }

  /** The child's side: reads one request and runs that copy. */
  @SuppressWarnings("FutureReturnValueIgnored") // Halting cannot fail.
  public static CopyReport handle(InputStream input, Resolver resolver) throws IOException {
    Request request = Json.bind(Json.parse(input.readNBytes(REQUEST_LIMIT)), Request.class);
    // Exit with the parent. Otherwise the next agent would start the same copy beside this one.
    ProcessHandle.current()
        .parent()
        .ifPresent(parent -> parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1)));
    Copier.Logins logins =
        new Copier.Logins(
            Optional.ofNullable(request.sourceLogin()), Optional.ofNullable(request.targetLogin()));
    return new Copier(resolver, request.caller(), CopyProgress.SILENT)
        .run(request.copy(), logins, Copier.Mode.COPY, request.recheck());
  }

  /** Empty if this JVM should send these blobs itself. */
  static Optional<CopyWorker> toSend(BlobCounts blobs) {
    return Optional.ofNullable(blobs.bytesSent() < MIN_BYTES ? null : installed);
  }

  CopyReport run(Copy copy, Copier.Logins logins, String caller, boolean recheck) {
    String request =
        Json.string(
            new Request(
                copy, logins.source().orElse(null), logins.target().orElse(null), caller, recheck));
    try {
      Subprocess.Result child =
          Subprocess.run(command, environment, request, Deadline.after(TIMEOUT));
      if (child.status() != 0) {
        throw failure(
            copy,
            "exited with status %d: %s".formatted(child.status(), Text.printable(child.stderr())));
      }
      child.stderr().lines().forEach(CopyWorker::log);
      return Json.bind(Json.parse(child.stdout().getBytes(UTF_8)), CopyReport.class);
    } catch (IOException e) {
      throw failure(copy, "failed: " + Text.cause(e));
    } catch (TimeoutException e) {
      throw failure(copy, "did not finish within " + Durations.format(TIMEOUT));
    }
  }

  private static void log(String line) {
    if (line.startsWith("warning: ")) {
      LOG.warn("{}", line.substring("warning: ".length()));
    } else {
      LOG.debug("copy process: {}", line);
    }
  }

  private static AgentException failure(Copy copy, String cause) {
    return new AgentException(
        ErrorCode.COPY_PROCESS_FAILED,
        "the process that copies to %s %s; run `docker-digest copy --debug` to see why"
            .formatted(copy.target().familiar(), cause));
  }
}
