package io.github.dockerdigest.image;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses {@code [host[:port]/]path[:tag][@digest]}. See
 * https://pkg.go.dev/github.com/distribution/reference
 */
final class ReferenceGrammar {
  private static final int MAX_PATH_LENGTH = 255;
  private static final int MAX_LENGTH = 1024;
  private static final String LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?";
  private static final Pattern HOST =
      Pattern.compile("(?:" + LABEL + "(?:\\." + LABEL + ")*+|\\[[0-9a-fA-F:]+])(?::([0-9]+))?");
  private static final Pattern COMPONENT =
      Pattern.compile("[a-z0-9]++(?:(?:\\.|__?|-++)[a-z0-9]++)*+");
  private static final Pattern TAG = Pattern.compile("\\w[\\w.-]{0,127}");
  private static final Pattern IMAGE_ID = Pattern.compile("(?:sha256:)?[0-9a-f]{64}");

  private ReferenceGrammar() {}

  static Reference read(String text) {
    require(!text.isEmpty(), "it is empty; write a name such as nginx:1.27");
    require(text.length() <= MAX_LENGTH, "it is too long");
    require(
        !isImageId(text),
        "it is an image id, which cannot be looked up in a registry; write a name such as"
            + " nginx:1.27");
    int at = text.indexOf('@');
    Digest digest = at < 0 ? null : Digest.parse(text.substring(at + 1));
    String name = at < 0 ? text : text.substring(0, at);
    int colon = name.lastIndexOf(':');
    if (colon <= name.lastIndexOf('/')) {
      return new Reference(repository(name), null, digest);
    }
    String tag = name.substring(colon + 1);
    require(
        TAG.matcher(tag).matches(),
        "a tag has 1 to 128 letters, digits, '_', '.' and '-', and starts with neither '.' nor"
            + " '-'");
    return new Reference(repository(name.substring(0, colon)), tag, digest);
  }

  private static Repository repository(String name) {
    int slash = name.indexOf('/');
    boolean hasHost = startsWithHost(name);
    String host = hasHost ? host(name.substring(0, slash)) : Repository.DOCKER_HUB;
    String path = hasHost ? name.substring(slash + 1) : name;
    if (host.equals(Repository.DOCKER_HUB) && !path.contains("/")) {
      path = "library/" + path;
    }
    require(path.length() <= MAX_PATH_LENGTH, "a repository name has at most 255 characters");
    for (String component : path.split("/", -1)) {
      require(
          COMPONENT.matcher(component).matches(),
          "each part of a repository name is lower-case letters and digits, joined by '.', '_' or"
              + " '-'");
    }
    return new Repository(host, path);
  }

  private static String host(String text) {
    Matcher host = HOST.matcher(text);
    require(host.matches(), Text.quoted(text) + " is not a host name with an optional port");
    String port = host.group(1);
    require(
        port == null
            || (port.length() <= 5
                && Integer.parseInt(port) > 0
                && Integer.parseInt(port) <= 65_535),
        "a port is a number from 1 to 65535");
    return text.equals("index.docker.io") ? Repository.DOCKER_HUB : text;
  }

  static boolean isImageId(String text) {
    return IMAGE_ID.matcher(text).matches();
  }

  static boolean startsWithHost(String name) {
    String first = name.substring(0, Math.max(0, name.indexOf('/')));
    return first.equals("localhost")
        || first.contains(".")
        || first.contains(":")
        || !first.equals(first.toLowerCase(Locale.ROOT));
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new AgentException(ErrorCode.INVALID_REFERENCE, message);
    }
  }
}
