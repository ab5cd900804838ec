package io.github.dockerdigest.pin.scan;

import io.github.dockerdigest.base.Text;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds {@code Image=} in Podman's Quadlet units. See
 * https://docs.podman.io/en/latest/markdown/podman-systemd.unit.5.html
 */
final class QuadletFinder {
  private static final Pattern SETTING = Pattern.compile("\\s*(\\w+)\\s*=\\s*(.*\\S)\\s*");
  private static final Set<String> SECTIONS = Set.of("[Container]", "[Image]", "[Volume]");
  private static final Pattern NOT_IN_A_REGISTRY =
      Pattern.compile(
          "[^:/]*\\.(?:image|build)|(?:docker-archive|docker-daemon|oci|oci-archive|dir|containers-storage):.*");
  private static final Pattern OWN_POLICY =
      Pattern.compile("(?m)^\\h*(?:AutoUpdate\\h*=\\h*\\w+|Pull\\h*=\\h*never)");

  private QuadletFinder() {}

  static void find(SourceFile source, Findings findings) {
    Matcher policy = OWN_POLICY.matcher(source.text());
    if (policy.find()) {
      findings.keepUnpinned("the unit has " + Text.printable(policy.group()));
    }
    String section = "";
    boolean continued = false;
    for (int number = 1; number <= source.lineCount(); number++) {
      Span line = source.line(number);
      String text = line.text().strip();
      if (text.startsWith("#") || text.startsWith(";")) {
        findings.ignore(line.start(), line.end());
        continue;
      }
      Matcher setting = SETTING.matcher(line.text());
      if (!continued && text.startsWith("[")) {
        section = text;
      } else if (!continued
          && SECTIONS.contains(section)
          && setting.matches()
          && setting.group(1).equals("Image")) {
        Span name = line.part(setting.start(2), setting.end(2)).unquoted();
        if (!NOT_IN_A_REGISTRY.matcher(name.text()).matches()) {
          findings.image(name, Findings.Context.PODMAN);
        }
      } else {
        findings.freeText(line);
      }
      continued = text.endsWith("\\");
    }
  }
}
