package io.github.dockerdigest.settings;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Values;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/** Parsers for the values that only settings have. */
final class SettingValues {
  private static final Pattern REGISTRY =
      Pattern.compile(
          "(?:[a-zA-Z0-9.-]+|\\[[0-9a-fA-F:]+])(?::[0-9]{1,5})?|[0-9a-fA-F.:]+/[0-9]{1,3}");

  private SettingValues() {}

  static Path path(String text) {
    if (text.isBlank() || text.startsWith("~")) {
      throw Values.invalid(text, "is not a path; write it in full, such as /var/lib/docker-digest");
    }
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw Values.invalid(text, "is not a path in this locale; use ASCII, or set LANG=C.UTF-8");
    }
  }

  static String mirror(String text) {
    boolean isUrl =
        text.matches("https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:[0-9]{1,5})?(/[\\w./~-]*)?")
            && HttpUrl.parse(text) != null;
    if (!isUrl && !text.equals("none")) {
      throw Values.invalid(
          Reference.asTyped(text), "is not a mirror; write https://host[:port], or none");
    }
    return text;
  }

  static String registry(String text) {
    if (REGISTRY.matcher(text).matches()) {
      return text;
    }
    String host =
        text.strip()
            .replaceFirst("^[a-z]+://", "")
            .replaceFirst("^.*@", "")
            .replaceFirst("/.*", "");
    throw Values.invalid(
        Reference.asTyped(text),
        "is not a host[:port] or a CIDR range"
            + (REGISTRY.matcher(host).matches() ? "; did you mean \"" + host + "\"?" : ""));
  }

  /** An address without a host means all interfaces. */
  static InetSocketAddress address(String text) {
    Matcher form =
        Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]*)):([0-9]{1,5})").matcher(text);
    int port = form.matches() ? Integer.parseInt(form.group(3)) : 0;
    if (port < 1 || port > 65_535) {
      throw Values.invalid(text, "is not HOST:PORT, such as 127.0.0.1:9464");
    }
    String host = requireNonNullElse(form.group(1), form.group(2));
    return InetSocketAddress.createUnresolved(host.isEmpty() ? "0.0.0.0" : host, port);
  }

  /** The message leaves the text out: such a URL is itself the password. */
  static URI secretUrl(String text) {
    try {
      URI url = new URI(text);
      if (text.matches("https?://.+")
          && url.getHost() != null
          && url.getPort() != 0
          && url.getPort() <= 65_535) {
        return url;
      }
    } catch (URISyntaxException e) {
      // The exception's message would quote the text.
    }
    throw new AgentException(
        ErrorCode.INVALID_SETTING, "it is not a URL; write https://HOST/PATH, with no spaces");
  }

  static URI server(String text) {
    if (text.matches("https?://[^@?#]+")) {
      return secretUrl(text);
    }
    throw Values.invalid(Reference.asTyped(text), "is not a server's URL; write https://HOST:PORT");
  }

  static String user(String text) {
    if (!text.matches("\\w[\\w.@-]*")) {
      throw Values.invalid(text, "is not a user's name; write one such as puppet, or none");
    }
    return text;
  }

  static String logFormat(String text) {
    if (!text.equals("text") && !text.equals("json")) {
      throw Values.invalid(text, "is neither text nor json");
    }
    return text;
  }
}
