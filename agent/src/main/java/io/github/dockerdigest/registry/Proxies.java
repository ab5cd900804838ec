package io.github.dockerdigest.registry;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.Environment;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/**
 * Chooses a proxy from {@code HTTPS_PROXY}, {@code HTTP_PROXY} and {@code NO_PROXY}, as Docker
 * does. See https://pkg.go.dev/golang.org/x/net/http/httpproxy
 */
final class Proxies {
  private static final Pattern WITH_PORT = Pattern.compile("(?:\\[(.+)]|([^:]+))(?::([0-9]+))?");

  private final Environment agentEnvironment;
  private final Environment engine;

  /** The engine's variables apply if the agent has none, because pulls use them. */
  Proxies(Environment agentEnvironment, Map<String, String> engine) {
    this.agentEnvironment = agentEnvironment;
    this.engine = new Environment(engine);
  }

  Optional<ProxyServer> of(HttpUrl url) {
    String name = url.isHttps() ? "HTTPS_PROXY" : "HTTP_PROXY";
    if (Hosts.isLoopback(url.host()) || exempts(agentEnvironment, url)) {
      return Optional.empty();
    }
    return variable(agentEnvironment, name)
        .map(value -> ProxyServer.parse(value, name))
        .or(
            () ->
                variable(engine, name)
                    .filter(value -> !exempts(engine, url))
                    // The engine masks its proxy's password.
                    .map(value -> value.replaceFirst("xxxxx(:xxxxx)?@", ""))
                    .map(value -> ProxyServer.parse(value, "the engine's " + name)));
  }

  private static boolean exempts(Environment environment, HttpUrl url) {
    return Arrays.stream(variable(environment, "NO_PROXY").orElse("").split(",", -1))
        .anyMatch(entry -> matches(entry.strip().toLowerCase(Locale.ROOT), url));
  }

  private static boolean matches(String entry, HttpUrl url) {
    Optional<InetAddress> address = Hosts.literal(url.host());
    Optional<Cidr> range = Cidr.parse(entry);
    if (range.isPresent()) {
      return address.filter(range.get()::contains).isPresent();
    }
    String name = entry;
    Matcher parts = WITH_PORT.matcher(entry);
    if (parts.matches()) {
      if (parts.group(3) != null && !parts.group(3).equals(String.valueOf(url.port()))) {
        return false;
      }
      name = requireNonNullElse(parts.group(1), parts.group(2)).replaceFirst("^\\*\\.", ".");
    }
    if (name.equals("*")) {
      return true;
    }
    if (address.isPresent()) {
      return address.equals(Hosts.literal(name));
    }
    return !name.isEmpty()
        && ("." + url.host()).endsWith(name.startsWith(".") ? name : "." + name)
        && !name.equals("." + url.host());
  }

  private static Optional<String> variable(Environment environment, String name) {
    return environment.get(name).or(() -> environment.get(name.toLowerCase(Locale.ROOT)));
  }
}
