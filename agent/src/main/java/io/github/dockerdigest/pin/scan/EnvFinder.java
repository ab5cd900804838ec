package io.github.dockerdigest.pin.scan;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds images in an env file, and the tags that it supplies to Compose files. See
 * https://docs.docker.com/compose/how-tos/environment-variables/variable-interpolation/
 */
final class EnvFinder {
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "[ \\t]*+(?:export[ \\t]++)?([\\w.-]++)\\h*+[=:][ \\t]*+"
              + "(\"(?:[^\"\\\\]++|\\\\.)*+\"|'[^']*+'|(?:\\S++|[ \\t]++(?=[^\\s#]))*+)",
          Pattern.DOTALL);

  /** Group 1 or 3 is the name, and group 2 what follows it in the braces. */
  private static final Pattern VARIABLE =
      Pattern.compile("(?<!\\$)\\$(?:\\{(\\w++)([^{}$]*+)}|\\{?(\\w++))");

  private static final Pattern COMMENT = Pattern.compile("(?<!\\S)#.*");
  private static final Pattern VERSION = Pattern.compile("v?\\d[\\w.@:-]*");

  private final Findings findings;
  private final Map<String, Span> values = new LinkedHashMap<>();
  private final List<ComposeService> services;

  /** How often each variable is used, in the env file and the Compose files. */
  private final Map<String, Long> mentions;

  private EnvFinder(SourceFile source, List<SourceFile> composeFiles, Findings findings) {
    this.findings = findings;
    this.services =
        composeFiles.stream().flatMap(file -> ComposeService.in(file).stream()).toList();
    this.mentions =
        Stream.concat(composeFiles.stream(), Stream.of(source))
            .flatMap(file -> variablesIn(COMMENT.matcher(file.text()).replaceAll("")))
            .collect(Collectors.groupingBy(name -> name, Collectors.counting()));
  }

  static void find(SourceFile source, List<SourceFile> composeFiles, Findings findings) {
    EnvFinder finder = new EnvFinder(source, composeFiles, findings);
    finder.parse(source);
    ImageFields others = new ImageFields(findings, new RegistryKeys(null));
    finder.values.forEach(
        (name, value) -> {
          List<ComposeService> users = finder.usersOf(name);
          if (users.isEmpty()) {
            others.add(name, value, true);
          } else if (!value.text().isEmpty()) {
            finder.readUsed(name, value, users);
          }
        });
    others.readAny();
  }

  /** If a name is assigned twice, the last value counts. */
  private void parse(SourceFile source) {
    String text = source.text();
    Matcher assignment = ASSIGNMENT.matcher(text);
    for (int number = 1; number <= source.lineCount(); number++) {
      int end = source.line(number).start();
      if (assignment.region(end, text.length()).lookingAt()) {
        end = assignment.end();
        Span value = Span.in(text, assignment.start(2), end).unquoted();
        values.put(assignment.group(1), value);
        findings.text(value);
        number = source.lineAt(end);
      }
      Span rest = Span.in(text, end, Math.max(end, source.line(number).end()));
      if (rest.text().stripLeading().startsWith("#")) {
        findings.ignore(rest.start(), rest.end());
      }
    }
  }

  private List<ComposeService> usersOf(String name) {
    return services.stream()
        .filter(service -> variablesIn(service.written().text()).anyMatch(name::equals))
        .toList();
  }

  /** Reports a variable that the {@code image} of these Compose services refers to. */
  private void readUsed(String name, Span value, List<ComposeService> users) {
    List<Optional<String>> prefixes =
        users.stream().map(user -> before(name, user.written().text())).distinct().toList();
    long places =
        users.stream().map(user -> List.of(user.file(), user.written())).distinct().count();
    if (prefixes.stream().allMatch(Optional::isEmpty)) {
      if (VERSION.matcher(value.text()).matches() || value.text().contains("@")) {
        findings.ambiguous(
            List.of(value), "Compose adds text after it; move that text into the variable");
      }
    } else if (prefixes.size() > 1 || mentions.getOrDefault(name, 0L) > places) {
      findings.ambiguous(
          List.of(value), name + " has several uses; give each image a variable of its own");
    } else {
      WrittenReference own = WrittenReference.of(value);
      findings.image(
          value,
          new WrittenReference(prefixes.get(0).orElseThrow() + own.text(), own.parts()),
          Findings.Context.CERTAIN,
          users.stream().anyMatch(this::isLocal) ? Occurrence.BUILT : null);
    }
  }

  /** Whether the service's image is built or never pulled. An override file may say so too. */
  private boolean isLocal(ComposeService user) {
    return services.stream()
        .anyMatch(
            other -> other.name().equals(user.name()) && (other.built() || other.neverPulled()));
  }

  /**
   * The text before the variable {@code name} in {@code image}, with other variables expanded.
   * Empty unless {@code image} ends with that variable's value.
   */
  private Optional<String> before(String name, String image) {
    return VARIABLE
        .matcher(image)
        .results()
        .filter(use -> use.end() == image.length() && nameOf(use).equals(name))
        .filter(use -> !modifierOf(use).matches(":?\\+.*"))
        .findFirst()
        .map(
            use ->
                VARIABLE
                    .matcher(image.substring(0, use.start()))
                    .replaceAll(other -> Matcher.quoteReplacement(valueOf(other))));
  }

  /**
   * A variable whose value is not known stays unexpanded, which makes {@link Findings} skip the
   * reference.
   */
  private String valueOf(MatchResult use) {
    Span value = values.get(nameOf(use));
    return value == null || value.text().isEmpty() || modifierOf(use).matches(":?\\+.*")
        ? use.group()
        : value.text();
  }

  private static Stream<String> variablesIn(String text) {
    return VARIABLE.matcher(text).results().map(EnvFinder::nameOf);
  }

  private static String nameOf(MatchResult use) {
    return use.group(1) != null ? use.group(1) : use.group(3);
  }

  private static String modifierOf(MatchResult use) {
    return use.group(2) != null ? use.group(2) : "";
  }
}
