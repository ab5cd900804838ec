package io.github.dockerdigest.registry;

import io.github.dockerdigest.auth.TlsFiles;
import java.util.List;
import java.util.Map;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/**
 * The settings for one server in an engine's configuration files.
 *
 * @param trust {@code VERIFIED} unless the file disables verification
 * @param headers added to each request to this server; they may contain a secret
 * @param namespace the registry that this server mirrors, which containerd sends as {@code ns}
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

  /** Does not replace a header that the request already has, such as its token. */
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
