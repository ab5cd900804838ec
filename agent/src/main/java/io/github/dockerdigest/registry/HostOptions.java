package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.TlsFiles;
import java.util.List;
import java.util.Map;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/**
 * What an engine's configuration files say about one server.
 *
 * @param trust {@code VERIFIED} unless the file asks for less
 * @param headers for each request to it; they may hold a secret
 * @param namespace the registry that it stands in for, which containerd sends as {@code ns}
 */
record HostOptions(
    Trust trust, TlsFiles tls, Map<String, String> headers, @Nullable String namespace) {
  static final HostOptions NONE = insecure(false);

  static HostOptions insecure(boolean insecure) {
    return new HostOptions(
        insecure ? Trust.INSECURE : Trust.VERIFIED,
        new TlsFiles(List.of(), List.of()),
        Map.of(),
        null);
  }

  /** A header that the request has already, such as a token, stays. */
  void applyTo(Request request, Request.Builder changed) {
    headers.forEach(
        (name, value) -> {
          if (request.header(name) == null) {
            changed.header(name, value);
          }
        });
  }

  @Override
  public String toString() {
    return "HostOptions" + headers.keySet();
  }
}
