package io.github.dockerdigest.pin.scan;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Seeded files in which the generator knows where digests belong. In its lines, % is a reference, §
 * a number that makes a key unique, and ~ the text of a comment.
 */
class OnlyDigestsChangeTest {
  private static final Map<String, List<String>> LINES =
      Map.of(
          "a.yaml",
          List.of(
              "k§::image: %",
              "k§_image:\t'%'  # ~",
              "k§: {image: \"%\", n: '~'}",
              "k§:\n- image: &a§ %",
              "k§:\n  image: >- # ~\n    %",
              "k§: |\n  ~",
              "# ~",
              "",
              "---",
              "k§: 'db:5432'"),
          "a.pp",
          List.of(
              "docker::run { '~': image => '%' }",
              "docker_image_digest { \"%\": } # ~",
              "/* ~\n */",
              "$k§_image\t=\n'%'",
              "$k§ = @(END)\n~\n| END",
              "# it's ~",
              "",
              "$k§ = 'db:5432'"),
          "Dockerfile",
          List.of(
              "FROM %",
              "from\t--platform=linux/arm64 \\\n# ~\n % AS s§",
              "COPY --from=% /a /b",
              "RUN <<EOF\nFROM a:1\n~\nEOF",
              "# ~",
              "",
              "FROM scratch",
              "LABEL a=\"~\""),
          ".env",
          List.of(
              "K§_IMAGE=%",
              "export K§_IMAGE = \"%\" # ~", "K§='\nIMAGE=a:1\n~'", "# ~", "", "K§=db:5432"),
          "a.container",
          List.of("[Container]\nImage=%", "[Image]\n Image = %\t", "; ~", "", "Description=~"));
  private static final List<String> NAMES =
      List.of("docker.io/nginx:1.27", "localhost:5000/a/b:v1", "ghcr.io/a/b-c:1_2");
  private static final List<String> COMMENTS =
      List.of("café", "日本語 😀😀", "image: a:1", "FROM a:1", "a\u2028b\u0085");
  private static final List<Charset> CHARSETS =
      List.of(
          UTF_8,
          UTF_16LE,
          UTF_16BE,
          Charset.forName("windows-1252"),
          Charset.forName("EUC-JP"),
          Charset.forName("UTF-32LE"));

  @Test
  void everyDigestIsWrittenAndEveryOtherByteStays() {
    for (int seed = 0; seed < 400; seed++) {
      for (String name : new TreeSet<>(LINES.keySet())) {
        Random random = new Random(seed * 7919L);
        Charset charset = pick(CHARSETS, random);
        String bom = charset.name().startsWith("UTF") && random.nextBoolean() ? "\ufeff" : "";
        String template =
            bom + template(name, random).replace("\n", pick(List.of("\n", "\r\n"), random));
        String before =
            Pattern.compile("%")
                .matcher(template)
                .replaceAll(slot -> random.nextBoolean() ? "" : "@" + Sample.OLD);

        SourceFile source = SourceFile.decode(before.getBytes(charset)).orElseThrow();
        SourceFile pinned = Sample.pinAll(source, FileKind.of(name).orElseThrow().scan(source));

        assertThat(pinned.bytes())
            .as("seed %d in %s:%n%s", seed, charset, pinned.text())
            .isEqualTo(template.replace("%", "@" + Sample.NEW).getBytes(charset));
      }
    }
  }

  @Test
  void inDamagedFilesTooNothingButDigestsChange() {
    for (int seed = 0; seed < 400; seed++) {
      for (String name : new TreeSet<>(LINES.keySet())) {
        Random random = new Random(seed * 7919L);
        StringBuilder text = new StringBuilder(template(name, random).replace("%", "@OLD"));
        for (int damage = 0; damage < 3; damage++) {
          text.insert(
              random.nextInt(text.length() + 1),
              pick(
                  List.of("'", "\"", "\\", "\r", "{", "}", "]", ":", "{{", "/*", "@", "=>", ";"),
                  random));
        }
        Sample sample = new Sample(name, text.toString());

        assertThat(withoutDigests(sample.pinned()))
            .as("seed %d", seed)
            .isEqualTo(
                withoutDigests(sample.source().text().replace(Sample.OLD.toString(), "OLD")));
      }
    }
  }

  private static String withoutDigests(String text) {
    return text.replaceAll("(:latest)?@(OLD|NEW)", "");
  }

  /** Each % that is left follows a name. */
  private static String template(String name, Random random) {
    return IntStream.range(0, 1 + random.nextInt(12))
        .mapToObj(
            number ->
                pick(LINES.get(name), random)
                    .replace("§", "" + number)
                    .replace("%", pick(NAMES, random) + "%")
                    .replace("~", pick(COMMENTS, random)))
        .collect(Collectors.joining("\n", "#\n", random.nextBoolean() ? "\n" : ""));
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
