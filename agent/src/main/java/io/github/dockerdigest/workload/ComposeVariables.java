package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values that a service's variables had, by matching its uninterpolated definition
 * against its container. See https://docs.docker.com/reference/compose-file/interpolation/
 */
final class ComposeVariables {
  private static final Pattern VARIABLE =
      Pattern.compile("\\$\\$|\\$(\\w+)|\\$\\{(\\w+)(:?\\+)?(?:[^{}]|\\{[^{}]*})*+}");
  private static final Pattern NAME = Pattern.compile("\\$\\$|\\$\\{?(\\w+)");

  /** Maps a Compose field's JSON path to its path in {@code docker inspect} output. */
  private static final Map<String, String> FIELDS =
      Map.of(
          "/user", "/Config/User",
          "/working_dir", "/Config/WorkingDir",
          "/hostname", "/Config/Hostname",
          "/domainname", "/Config/Domainname",
          "/command", "/Config/Cmd",
          "/entrypoint", "/Config/Entrypoint",
          "/healthcheck/test", "/Config/Healthcheck/Test",
          "/restart", "/HostConfig/RestartPolicy/Name",
          "/mem_limit", "/HostConfig/Memory",
          "/deploy/resources/limits/memory", "/HostConfig/Memory");

  /** A string of the definition, and the container's values that could have come from it. */
  private record Setting(String template, Collection<String> candidates) {}

  private final List<Setting> settings = new ArrayList<>();

  private ComposeVariables() {}

  /**
   * Omits a variable whose value is not visible in the container, or whose value is ambiguous.
   *
   * @param files reads a file of the container
   */
  static Map<String, String> recover(
      ComposeDefinition definition,
      Inspection container,
      Function<String, Optional<String>> files) {
    ComposeVariables all = new ComposeVariables();
    JsonNode service = definition.json();
    Map<String, String> environment = container.environment();
    definition
        .entries("environment")
        .forEach((name, template) -> all.add(template, environment.get(name)));
    definition
        .entries("labels")
        .forEach((name, template) -> all.add(template, container.container().labels().get(name)));
    definition
        .generatedFiles()
        .forEach((path, template) -> all.add(template, files.apply(path).orElse(null)));
    FIELDS.forEach(
        (field, inspectPath) -> all.addField(service.at(field), container.json().at(inspectPath)));
    all.add(Json.text(service.path("container_name")), container.name());
    all.add(
        withoutDockerHub(Json.text(service.path("image"))),
        withoutDockerHub(container.container().image()));
    all.addPorts(service.path("ports"), container);
    all.addMountsAndNetworks(definition, container);
    return all.solve();
  }

  /** The names of the variables in a text, including those in default values. */
  static Set<String> namesIn(String text) {
    return NAME.matcher(text)
        .results()
        .map(found -> found.group(1))
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private void add(String template, @Nullable String value) {
    if (value != null) {
      settings.add(new Setting(template, List.of(value)));
    }
  }

  private void addField(JsonNode template, JsonNode actual) {
    List<String> words = Json.strings(actual);
    if (template.isArray() && template.size() == words.size()) {
      IntStream.range(0, words.size())
          .forEach(at -> add(template.path(at).asText(), words.get(at)));
    } else if (actual.isValueNode() && !actual.isNull()) {
      add(template.asText(), actual.asText());
    } else if (words.size() == 2 && words.get(0).equals("CMD-SHELL")) {
      add(template.asText(), words.get(1));
    } else if (!words.isEmpty()
        && words.stream().allMatch(word -> word.matches("[^\\s'\"\\\\]+"))) {
      add(template.asText(), String.join(" ", words));
    }
  }

  /** Both sides are compared as {@code [ADDRESS:]PUBLISHED:TARGET[/udp]}. */
  private void addPorts(JsonNode ports, Inspection container) {
    List<String> published = new ArrayList<>();
    for (var port : container.json().at("/HostConfig/PortBindings").properties()) {
      for (JsonNode binding : port.getValue()) {
        published.add(
            port(
                Json.text(binding.path("HostIp"))
                    + ":"
                    + Json.text(binding.path("HostPort"))
                    + ":"
                    + port.getKey()));
      }
    }
    for (JsonNode port : ports) {
      String template =
          port.isObject()
              ? "%s:%s:%s/%s"
                  .formatted(
                      port.path("host_ip").asText(),
                      port.path("published").asText(),
                      port.path("target").asText(),
                      port.path("protocol").asText("tcp"))
              : port.asText();
      settings.add(new Setting(port(template), published));
    }
  }

  private void addMountsAndNetworks(ComposeDefinition definition, Inspection container) {
    List<Mount> mounts = Mount.of(container);
    List<String> binds =
        mounts.stream()
            .filter(Mount::isBind)
            .map(mount -> mount.source() + ":" + mount.target())
            .toList();
    for (JsonNode volume : definition.json().path("volumes")) {
      String template =
          volume.isObject()
              ? volume.path("source").asText() + ":" + volume.path("target").asText()
              : volume.asText().replaceFirst(":[a-zZ,]+$", "");
      settings.add(new Setting(template, binds));
    }
    List<String> volumes = mounts.stream().filter(Mount::isVolume).map(Mount::source).toList();
    definition
        .volumes()
        .forEach(volume -> settings.add(new Setting(Json.text(volume.path("name")), volumes)));
    List<String> networks =
        container.json().at("/NetworkSettings/Networks").properties().stream()
            .map(Map.Entry::getKey)
            .toList();
    definition
        .networks()
        .forEach(network -> settings.add(new Setting(Json.text(network.path("name")), networks)));
  }

  /** Settings with fewer variables come first, as their values can make the others unambiguous. */
  private Map<String, String> solve() {
    Map<String, String> known = new TreeMap<>();
    settings.sort(Comparator.comparing(setting -> namesIn(setting.template()).size()));
    for (Setting setting : settings) {
      Set<Map<String, String>> solutions = new HashSet<>();
      for (String candidate : setting.candidates()) {
        // The longest and the shortest match differ if there is more than one way to match.
        match(setting.template(), candidate, known, "(.*)").ifPresent(solutions::add);
        match(setting.template(), candidate, known, "(.*?)").ifPresent(solutions::add);
      }
      if (solutions.size() == 1) {
        solutions.forEach(known::putAll);
      }
    }
    return known;
  }

  private static Optional<Map<String, String>> match(
      String template, String value, Map<String, String> known, String wildcard) {
    List<String> names = new ArrayList<>();
    StringBuilder regex = new StringBuilder();
    int end = 0;
    for (MatchResult variable : VARIABLE.matcher(template).results().toList()) {
      regex.append(Pattern.quote(template.substring(end, variable.start())));
      end = variable.end();
      String name = variable.group(1) != null ? variable.group(1) : variable.group(2);
      if (variable.group(3) != null) {
        // ${NAME:+text} does not show the variable's value.
        return Optional.empty();
      } else if (name == null || known.containsKey(name)) {
        regex.append(Pattern.quote(name == null ? "$" : known.get(name)));
      } else if (names.contains(name)) {
        regex.append("\\").append(names.indexOf(name) + 1);
      } else {
        names.add(name);
        regex.append(wildcard);
      }
    }
    Matcher matcher =
        Pattern.compile(regex + Pattern.quote(template.substring(end)), Pattern.DOTALL)
            .matcher(value);
    return matcher.matches()
        ? Optional.of(
            names.stream()
                .collect(
                    Collectors.toMap(name -> name, name -> matcher.group(names.indexOf(name) + 1))))
        : Optional.empty();
  }

  private static String port(String mapping) {
    return mapping.replaceAll("^(0\\.0\\.0\\.0)?:+|/tcp$", "");
  }

  /** Removes Docker Hub's prefix, because Podman reports the fully qualified name of an image. */
  private static String withoutDockerHub(String image) {
    return image.replaceFirst("^docker\\.io/(library/)?", "");
  }
}
