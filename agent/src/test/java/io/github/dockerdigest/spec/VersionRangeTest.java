package io.github.dockerdigest.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.image.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VersionRangeTest {
  /** {@code =} means that the tag stays. ResolveTrackIT has Prowlarr's row with build dates. */
  @ParameterizedTest(name = "{0}:{1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nginx|1.28.0|1.28.3 1.30.4 1.31.4 1.31.4-perl||1.28.3|1.31.4|1.31.4
          nginx|1.28-alpine|1.31-alpine 1.31.4-alpine 1.31-alpine-slim||=|1.31-alpine|1.31-alpine
          postgres|16.4|16.9 16.15 18.6 19beta3||=|16.15|18.6
          postgres|16-alpine|18-alpine 18.6-alpine 19beta3-alpine||=|=|18-alpine
          postgres|17.2-alpine3.20|17.5-alpine3.20 17.11-alpine3.24||=|17.5-alpine3.20|17.5-alpine3.20
          redis|7.2.4|7.2.16 7.4.11 8.8.2 8.10.1||7.2.16|7.4.11|8.10.1
          node|22.11.0-bookworm-slim|22.23.2-bookworm-slim 26.7.0-bookworm-slim 26.7.0-bookworm||=|22.23.2-bookworm-slim|26.7.0-bookworm-slim
          python|3.13.1-slim|3.13.15-slim 3.14.7-slim 3.15.0rc1-slim||3.13.15-slim|3.14.7-slim|3.14.7-slim
          alpine|3|3.24 20260805 edge||=|=|=
          debian|12.5-slim|12.15-slim 13.6-slim 13.6||=|12.15-slim|13.6-slim
          debian|bookworm-20250113|bookworm-20260803 forky-20260803||=|=|bookworm-20260803
          ubuntu|24.04|24.10 26.04 26.10|.*[.]10|=|=|26.04
          traefik|v2.11.0|v2.11.55 v3.7.11 3.7.11 v3.7.0-rc.3||v2.11.55|v2.11.55|v3.7.11
          mariadb|11.4.2|11.4.12 11.8.8 12.3.2 13.0.1-rc||11.4.12|11.8.8|12.3.2
          golang|1.25.0|1.25.14 1.27rc3 1.27.0||1.25.14|1.27.0|1.27.0
          rabbitmq|4.0.2-management|4.0.9-management 4.3.5-management 4.3.0-rc.1-management||4.0.9-management|4.3.5-management|4.3.5-management
          nextcloud|31.0.0-apache|31.0.14-apache 32.0.14-apache 34.0.3-apache|3[3-9].*|31.0.14-apache|31.0.14-apache|32.0.14-apache
          haproxy|3.2|3.2.22 3.4 3.5-dev5||=|3.4|3.4
          mysql|8.4.0|8.4.11 9.7.2 26.7.0||8.4.11|8.4.11|26.7.0
          php|8.3.10-fpm-alpine|8.3.33-fpm-alpine 8.5.9-fpm-alpine 8.5.9-fpm||8.3.33-fpm-alpine|8.5.9-fpm-alpine|8.5.9-fpm-alpine
          eclipse-temurin|21.0.4_7-jre|21.0.12_8-jre 25_36-jre 26.0.2_10-jre||21.0.12_8-jre|21.0.12_8-jre|26.0.2_10-jre
          jellyfin|10.11.4|2021.12.16||=|=|=
          prowlarr|1.2.2|1.8.1259 1.3.2.3006|1.8.1259|=|=|=
          wireguard|1.0.20210914-r4-ls75|1.0.20210914-r4-ls76||1.0.20210914-r4-ls76|1.0.20210914-r4-ls76|1.0.20210914-r4-ls76
          esphome|2021.9.1|13696b1||=|=|=
          builds|1.0-ls99|1.0-ls100 1.0-ls98 1.0-r200||1.0-ls100|1.0-ls100|1.0-ls100
          restarted-builds|1.0.1-ls80|1.0.2-ls1 1.0.1-ls81||1.0.2-ls1|1.0.2-ls1|1.0.2-ls1
          spelling|1.2|1.02 01.2||=|=|=
          late-date|1.2.3|1.2.20260101||=|=|=
          numeric-hash|20250113|98765432 1369621||=|=|=
          """)
  void choosesTheNewestFittingTag(
      String project,
      String current,
      String siblings,
      String exclude,
      String patch,
      String minor,
      String major) {
    List<String> tags = List.of((current + " latest " + siblings).split(" "));
    assertThat(
            Stream.of(Track.PATCH, Track.MINOR, Track.MAJOR)
                .map(track -> new VersionRange(track, "", exclude == null ? "" : exclude))
                .map(range -> range.newerThan(current, tags).stream().findFirst().orElse("=")))
        .as(project)
        .containsExactly(patch, minor, major);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "latest",
        "bookworm",
        "alpine3.20",
        "stable-alpine3.20",
        "19beta3",
        "13.0.1-rc",
        "3.5-dev5",
        "nightly-20260101",
        "13696b1",
        "1369621",
        "sha-12345678",
        "pr-12"
      })
  void refusesATagWithoutAReleasedVersion(String tag) {
    VersionRange range = new VersionRange(Track.MAJOR, "", "");
    assertThat(range.appliesTo(tag)).isFalse();
    assertThatThrownBy(() -> range.requireVersion(Reference.parse("app:" + tag)))
        .hasMessageContainingAll("app:" + tag, "no released version");
  }

  @Test
  void patternsMatchWholeTags() {
    List<String> tags = List.of("1.1", "1.2", "1.20", "11.2");
    assertThat(new VersionRange(Track.MAJOR, "1\\.2", "").newerThan("1.0", tags))
        .containsExactly("1.2");
    assertThat(new VersionRange(Track.MAJOR, "1\\..*", "1\\.2").newerThan("1.0", tags))
        .containsExactly("1.20", "1.1");
  }

  @Test
  void aBadPatternIsAnErrorOnlyForAnImageThatMustTrack() {
    UpdatePolicy policy = UpdatePolicy.parse(Map.of("exclude-tags", "(1"));
    assertThat(VersionRange.of(policy)).isEmpty();
    VersionRange range = VersionRange.of(policy.with(PolicyKey.TRACK, "minor")).orElseThrow();
    assertThat(range.appliesTo("1.0")).isFalse();
    assertThatThrownBy(() -> range.requireVersion(Reference.parse("app:1.0")))
        .hasMessageContainingAll("app:1.0", "exclude-tags", "(1", "not a regular expression");
  }

  @Test
  void aPatternCannotRunForEver() {
    VersionRange range = new VersionRange(Track.MAJOR, "(.*1){25}x", "");
    assertThatThrownBy(() -> range.newerThan("1.0", List.of("1." + "1".repeat(100))))
        .hasMessageContainingAll("include-tags", "takes too long");
  }

  @ParameterizedTest
  @CsvSource({
    "17.2-alpine3.20, 17.5-alpine3.20 17.11-alpine3.24 17.11 17.11-bookworm, 17.5-alpine3.20,"
        + " 17.11-alpine3.24",
    "17.2-buster, 17.11 17.11-bookworm, 17.2-buster, 17.11",
    "17.2-alpine, 17.11-alpine 17.11 18.1,,",
    "17.2-alpine, 17.3-windows,,",
    "17.2, 17.3-alpine,,"
  })
  void reportsAVariantThatHasEnded(String current, String tags, String last, String next) {
    String warning =
        new VersionRange(Track.MINOR, "", "")
            .endedVariant(current, List.of(tags.split(" ")))
            .orElse(null);
    if (last == null) {
      assertThat(warning).isNull();
    } else {
      assertThat(warning).contains("ends at " + last + ",", "gone on to " + next + ";");
    }
  }

  /** A tag's parts, so that the expectation does not depend on the parser. */
  private record Sample(String prefix, List<Integer> numbers, String variant) {
    static Sample of(Random random) {
      return new Sample(
          random.nextInt(4) == 0 ? "v" : "",
          IntStream.range(0, 1 + random.nextInt(3)).mapToObj(at -> 8 + random.nextInt(4)).toList(),
          List.of("", "-alpine", "-alpine3.20", "-rc.1", "beta2").get(random.nextInt(5)));
    }

    boolean mayFollow(Sample from, int fixed) {
      int differsAt = Arrays.mismatch(numbers.toArray(), from.numbers.toArray());
      return prefix.equals(from.prefix)
          && variant.equals(from.variant)
          && !variant.matches("-rc.1|beta2")
          && numbers.size() == from.numbers.size()
          && differsAt >= fixed
          && numbers.get(differsAt) > from.numbers.get(differsAt);
    }

    String tag() {
      return numbers.stream()
          .map(String::valueOf)
          .collect(Collectors.joining(".", prefix, variant));
    }
  }

  @Test
  void neverGoesLowerOrToAnotherVariantWhateverTheOrderOfTags() {
    int moves = 0;
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed * 7919L);
      List<Sample> samples = Stream.generate(() -> Sample.of(random)).limit(150).toList();
      Sample from = samples.get(0);
      int fixed = seed % 3;
      VersionRange range =
          new VersionRange(List.of(Track.MAJOR, Track.MINOR, Track.PATCH).get(fixed), "", "");
      List<String> tags = new ArrayList<>(samples.stream().map(Sample::tag).toList());
      List<String> newer = range.newerThan(from.tag(), tags);

      assertThat(newer)
          .as("seed %d", seed)
          .containsExactlyElementsOf(
              samples.stream()
                  .filter(sample -> sample.mayFollow(from, fixed))
                  .distinct()
                  .sorted((one, other) -> one.mayFollow(other, 0) ? -1 : 1)
                  .map(Sample::tag)
                  .toList());
      Collections.shuffle(tags, random);
      assertThat(range.newerThan(from.tag(), tags)).as("seed %d", seed).isEqualTo(newer);
      if (!newer.isEmpty()) {
        assertThat(range.newerThan(newer.get(0), tags)).as("seed %d", seed).isEmpty();
        moves++;
      }
    }
    assertThat(moves).isGreaterThan(50);
  }
}
