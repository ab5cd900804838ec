package io.github.dockerdigest.pin.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded files of known and unknown forms, half of them damaged. % is a value, and ~ a key. */
class EveryDigestIsListedTest {
  private static final Map<String, List<String>> LINES =
      Map.of(
          "a.yaml",
          List.of(
              "~: %",
              "~: '%'",
              "~:\n  ~: %\n  ~: %\n  ~: %",
              "~:\n- ~: %\n  ~: %",
              "~: |\n  a\n  %",
              "~: \"a\n  %\"",
              "~: &a %",
              "~: *a",
              "~: !x %",
              "'%': {~: '%'}",
              "{{ if % }}",
              "---"),
          "a.pp",
          List.of(
              "$~ = '%'",
              "docker::image { '%':\n~ => '%',\n~ => \"%\" }",
              "$~ = %",
              "f('%')",
              "docker::run { 'a': ~ => '%',\n~ => '%' + $b }",
              "$~ = @(E)\n%\nE",
              "if $a =~ /%/ {}"),
          "Dockerfile",
          List.of(
              "FROM %",
              "FROM --platform=% a b %",
              "ARG ~=%",
              "ENV ~ %",
              "COPY --from=% a b",
              "ADD --checksum=% a b",
              "RUN a \\\n %",
              "RUN <<E\n%\nE",
              "LABEL ~=\"%\""),
          ".env",
          List.of("~=%", "export ~='%'", "~=\"a\n%\"", "~ = % %", "%"),
          "a.container",
          List.of("[Container]\nImage=%", "[Service]", "~=%", "Exec=a \\\n%", "Image=oci:%"));
  private static final List<String> KEYS =
      List.of(
          "image",
          "images",
          "tag",
          "digest",
          "image_digest",
          "image_tag",
          "repository",
          "registry",
          "name",
          "newTag",
          "ensure",
          "sha",
          "global",
          "other");
  private static final List<String> VALUES =
      List.of(
          "OLD",
          "OLD",
          "a:1@OLD",
          "r.example/a:1@OLD",
          "1@OLD",
          "a@OLD",
          "A:1@OLD",
          "$r/a:1@OLD",
          "a:1@OLD b:1@OLD",
          "--x=a:1@OLD",
          "${A:-a:1@OLD}",
          "a:${A:-1}@OLD",
          "a:${A:-1@OLD}",
          "a",
          "1",
          "r.example");
  private static final List<String> DAMAGE = List.of("'", "\"", "\\", "{", "]", ":", "{{", "\t");

  @ParameterizedTest
  @ValueSource(strings = {"a.yaml", "a.pp", "Dockerfile", "a.container", ".env"})
  void eachDigestIsRewrittenOrItsLineIsListed(String name) {
    int rewritten = 0;
    int listed = 0;
    for (int seed = 0; seed < 1000; seed++) {
      Sample sample = new Sample(name, text(name, new Random(seed * 7919L)));
      SourceFile source = sample.source();
      List<Occurrence> occurrences = sample.occurrences();
      if (occurrences.stream()
          .anyMatch(
              occurrence -> occurrence.error() != null && occurrence.slot().text().isEmpty())) {
        continue; // The whole file fails the run.
      }
      List<Integer> listedLines =
          occurrences.stream()
              .filter(occurrence -> occurrence.editable().isEmpty() && !occurrence.isUnpinned())
              .map(occurrence -> source.lineAt(occurrence.slot().start()))
              .toList();
      SourceFile pinned = Sample.pinAll(source, occurrences);
      for (int line = 1; line <= source.lineCount(); line++) {
        if (holdsOldDigest(pinned, line)) {
          assertThat(listedLines).as("seed %d:%n%s", seed, sample.text()).contains(line);
          listed++;
        } else if (holdsOldDigest(source, line)) {
          rewritten++;
        }
      }
    }
    assertThat(List.of(rewritten, listed)).allMatch(count -> count > 20);
  }

  private static boolean holdsOldDigest(SourceFile source, int line) {
    return source.line(line).text().contains(Sample.OLD.toString());
  }

  private static String text(String name, Random random) {
    String lines =
        Stream.generate(() -> pick(LINES.get(name), random))
            .limit(1 + random.nextInt(4))
            .collect(Collectors.joining("\n"));
    StringBuilder text =
        new StringBuilder(
            Pattern.compile("%|(?<!=)~")
                .matcher(lines)
                .replaceAll(
                    slot ->
                        pick(slot.group().equals("%") ? VALUES : KEYS, random)
                            .replace("$", "\\$")));
    if (random.nextBoolean()) {
      text.insert(random.nextInt(text.length() + 1), pick(DAMAGE, random));
    }
    return text.toString();
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
