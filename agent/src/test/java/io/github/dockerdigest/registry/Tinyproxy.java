package io.github.dockerdigest.registry;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Unchecked;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real proxy on loopback. */
public final class Tinyproxy implements AutoCloseable {
  private final int port = Lab.freePort();
  private final Path directory = Lab.directory("proxy");
  private final Child process;

  /** {@code settings} are further lines of its configuration. */
  public Tinyproxy(String settings) {
    String config =
        "Port %d\nListen 127.0.0.1\nLogLevel Connect\nLogFile \"%s/log\"\n%s\n"
            .formatted(port, directory, settings);
    process =
        new Child(
            List.of(
                "tinyproxy", "-d", "-c", Lab.write(directory.resolve("conf"), config).toString()),
            Map.of());
    process.awaitReady(
        () -> {
          new Socket("127.0.0.1", port).close();
          return true;
        });
  }

  public String host() {
    return "127.0.0.1:" + port;
  }

  public String log() {
    return Unchecked.get(() -> Files.readString(directory.resolve("log")));
  }

  @Override
  public void close() {
    process.close();
  }
}
