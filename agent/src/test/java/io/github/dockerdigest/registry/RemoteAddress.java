package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Makes a server on loopback look like another machine's, by an address inside the lab. */
public final class RemoteAddress {
  public static final String ADDRESS = "192.0.2.1";

  private RemoteAddress() {}

  public static RawServer reach(String loopbackHost) {
    // Fails outside the lab, before the network is touched.
    Lab.directory("remote");
    Child.run("ip", "address", "replace", ADDRESS + "/32", "dev", "lo").succeeds();

    return new RawServer(ADDRESS, 0, client -> RawServer.relay(client, loopbackHost));
  }

  /** The variables that make a registry serve TLS at {@link #ADDRESS}. */
  public static Map<String, String> tls(TestAuthority authority) {
    Path files = authority.writeTo(Lab.directory("tls"), ADDRESS);
    return new HashMap<>(
        Map.of(
            "REGISTRY_HTTP_TLS_CERTIFICATE", files.resolve("cert.pem").toString(),
            "REGISTRY_HTTP_TLS_KEY", files.resolve("key.pem").toString()));
  }
}
