package io.github.dockerdigest.lab;

import io.github.dockerdigest.image.Digest;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A real registry on loopback. */
public final class LabRegistry implements AutoCloseable {
  private static LabRegistry shared;

  private final Path directory;
  private final InetSocketAddress address = new InetSocketAddress("127.0.0.1", Lab.freePort());
  private final Child process;

  private LabRegistry(Path directory, Map<String, String> variables) {
    this.directory = directory;
    String script = Lab.file("scripts/lab/registry").toString();
    process = new Child(List.of(script, directory.toString(), "" + address.getPort()), variables);
    process.awaitReady(
        () -> {
          SocketChannel.open(address).close();
          return true;
        });
  }

  /** The anonymous HTTP registry that all tests share. */
  public static synchronized LabRegistry shared() {
    if (shared == null) {
      shared = start(Map.of());
    }
    return shared;
  }

  /** An empty registry with these {@code REGISTRY_*} variables. */
  public static LabRegistry start(Map<String, String> variables) {
    return new LabRegistry(Lab.directory("registry"), variables);
  }

  /**
   * Serves this registry's content on another port too, with other {@code REGISTRY_*} variables: a
   * test can then push here and pull through TLS or a login there.
   */
  public LabRegistry alsoServedWith(Map<String, String> variables) {
    Map<String, String> all = new HashMap<>(variables);
    all.put("REGISTRY_STORAGE_FILESYSTEM_ROOTDIRECTORY", directory.resolve("data").toString());
    return start(all);
  }

  /** The variables for Basic authentication with one account. */
  public static Map<String, String> basicAuth(String user, String password) {
    String entry = Child.run("htpasswd", "-nbBC", "4", user, password).succeeds().stdout();
    Path file = Lab.write(Lab.directory("auth").resolve("htpasswd"), entry);
    return Map.of(
        "REGISTRY_AUTH", "htpasswd",
        "REGISTRY_AUTH_HTPASSWD_REALM", "lab",
        "REGISTRY_AUTH_HTPASSWD_PATH", file.toString());
  }

  public String host() {
    return "127.0.0.1:" + address.getPort();
  }

  /** Sends a request in plain HTTP. */
  public WireResponse send(WireRequest request) throws IOException {
    return Wire.send(address, request);
  }

  /** The file that holds a blob or manifest, for all repositories. */
  Path storage(Blob blob) {
    String hex = Digest.parse(blob.digest()).hex();
    return directory.resolve(
        "data/docker/registry/v2/blobs/sha256/%s/%s/data".formatted(hex.substring(0, 2), hex));
  }

  @Override
  public void close() {
    process.close();
  }
}
