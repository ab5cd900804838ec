package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.Deadline;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/** Host names and addresses. Messages show a host and never a URL, whose query may be a secret. */
final class Hosts {
  static final String HUB_API = "registry-1.docker.io";

  private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])";
  private static final Pattern LITERAL =
      Pattern.compile(OCTET + "(\\." + OCTET + "){3}|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*");

  private Hosts() {}

  /** {@code host[:port]}, as written in an image reference. */
  static String of(HttpUrl url) {
    String host = url.host().contains(":") ? "[" + url.host() + "]" : url.host();
    return url.port() == HttpUrl.defaultPort(url.scheme()) ? host : host + ":" + url.port();
  }

  static String origin(HttpUrl url) {
    return url.scheme() + "://" + of(url);
  }

  static boolean isLoopback(String name) {
    return name.equals("localhost")
        || literal(name).filter(InetAddress::isLoopbackAddress).isPresent();
  }

  /** Parses an IP address without a DNS lookup. Empty for a host name. */
  static Optional<InetAddress> literal(String name) {
    try {
      return LITERAL.matcher(name).matches()
          ? Arrays.stream(InetAddress.getAllByName(name)).findFirst()
          : Optional.empty();
    } catch (UnknownHostException e) {
      return Optional.empty();
    }
  }

  static List<InetAddress> lookUp(String name, Deadline deadline) throws IOException {
    Optional<InetAddress> literal = literal(name);
    return literal.isPresent()
        ? List.of(literal.get())
        : Background.await(deadline, () -> List.of(InetAddress.getAllByName(name)));
  }
}
