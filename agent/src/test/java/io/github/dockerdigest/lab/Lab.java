package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The namespaces that scripts/lab/isolate makes for the integration tests. */
public final class Lab {
  /** The timeout for any one step, long enough for a busy machine. */
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("lab.patience", 90));

  private static final AtomicInteger COUNTER = new AtomicInteger();
  private static final AtomicInteger PORTS = new AtomicInteger(20_000);

  private Lab() {}

  /** A file of the checkout. */
  public static Path file(String path) {
    return Path.of(System.getProperty("project.root"), path).normalize();
  }

  /** A file that scripts/lab/install has unpacked. */
  public static Path part(String path) {
    return Path.of(System.getenv("LAB_CACHE"), path);
  }

  /** A name that no other test in this JVM has. */
  public static String unique(String prefix) {
    return prefix + COUNTER.incrementAndGet();
  }

  /** A new directory, with a path short enough for Unix sockets. It is removed with the lab. */
  public static Path directory(String prefix) {
    if (System.getenv("DOCKER_DIGEST_LAB") == null) {
      throw new IllegalStateException("this test needs the lab: run it with Failsafe, as an *IT");
    }
    return Unchecked.get(
        () -> Files.createDirectory(Path.of(System.getenv("TMPDIR"), unique(prefix))));
  }

  /**
   * A new port each time, below the kernel's ephemeral range, so that no other process takes it.
   */
  public static int freePort() {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(PORTS.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // Try the next port.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public static ConditionFactory await(String what) {
    return Awaitility.await(what)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .atMost(PATIENCE);
  }

  /** Parses JSON, in which single quotes stand for double quotes. */
  public static JsonNode json(String template, Object... arguments) {
    return parse(template.replace('\'', '"').formatted(arguments));
  }

  public static JsonNode parse(String json) {
    try {
      return Json.parse(json.getBytes(UTF_8));
    } catch (IOException e) {
      throw new AssertionError("not one JSON document: " + json, e);
    }
  }

  /** Writes a file and the directories above it. */
  public static Path write(Path file, String content) {
    Unchecked.run(() -> Files.createDirectories(file.getParent()));
    return Unchecked.get(() -> Files.writeString(file, content));
  }
}
