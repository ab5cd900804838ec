package io.github.dockerdigest.spec;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A check of whether a container is ready, like a Kubernetes probe. It is for an image without a
 * health check of its own.
 */
public sealed interface Probe {
  String EXAMPLES = "http://:8080/healthz, https://:8443/, tcp://:5432 or {exec: [pg_isready, -q]}";

  /**
   * A probe over the network.
   *
   * @param scheme {@code http}, {@code https} or {@code tcp}
   * @param host empty for the container's own address
   * @param path with the query; empty for TCP
   */
  record Network(String scheme, String host, int port, String path) implements Probe {
    private static final Pattern FORM =
        Pattern.compile(
            "(?<scheme>https?|tcp)://(?<host>[\\w.-]*|\\[[0-9a-f:]+])(?::(?<port>[0-9]{1,5}))?(?<path>/[!-~]*)?",
            Pattern.CASE_INSENSITIVE);
    private static final Map<String, String> DEFAULT_PORTS =
        Map.of("http", "80", "https", "443", "tcp", "0");
    private static final int HIGHEST_PORT = 65_535;

    static Network parse(String text) {
      Matcher form = FORM.matcher(text);
      if (!form.matches()) {
        throw invalid(text, "is not a probe");
      }
      String scheme = form.group("scheme").toLowerCase(Locale.ROOT);
      int port =
          Integer.parseInt(requireNonNullElse(form.group("port"), DEFAULT_PORTS.get(scheme)));
      String path = requireNonNullElse(form.group("path"), "");
      if (port == 0 || port > HIGHEST_PORT) {
        throw invalid(text, "needs a port from 1 to 65535");
      }
      if (scheme.equals("tcp") && path.length() > 1) {
        throw invalid(text, "has a path, which TCP does not take");
      }
      return new Network(scheme, form.group("host"), port, scheme.equals("tcp") ? "" : path);
    }

    @Override
    public String toString() {
      return scheme + "://" + host + ":" + port + path;
    }
  }

  /** A command in the container, which passes with status 0. */
  record Exec(List<String> command) implements Probe {
    static Exec parse(String text) {
      YamlValue probe = YamlValue.parse(text, EXAMPLES);
      YamlValue command = probe.fields("a probe", List.of("exec")).getOrDefault("exec", probe);
      return new Exec(command.command("exec"));
    }

    @Override
    public String toString() {
      return Json.string(Map.of("exec", command));
    }
  }

  /** Reads what {@code toString} writes, and what users write. */
  static Probe parse(String text) {
    String stripped = text.strip();
    return stripped.startsWith("{") ? Exec.parse(stripped) : Network.parse(stripped);
  }

  private static AgentException invalid(String text, String why) {
    return Values.invalid(text, why + "; write " + EXAMPLES);
  }
}
