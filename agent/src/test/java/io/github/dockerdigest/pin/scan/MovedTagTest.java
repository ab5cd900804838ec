package io.github.dockerdigest.pin.scan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, ~ ends a line, and an empty result means that the text stays. */
class MovedTagTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a.yaml | image: r.example:1/a:1@OLD | image: r.example:1/a:1.30@NEW | image: r.example:1/a:1.30@NEW
          a.yaml | image: "a:1.2" | image: "a:1.30" | image: "a:1.30@NEW"
          a.yaml | image: {repository: a, tag: 1.2} | image: {repository: a, tag: '1.30'} | image: {repository: a, tag: '1.30'}
          a.yaml | image: {repository: a, tag: "1.2", digest: ""} | image: {repository: a, tag: "1.30", digest: ""} | image: {repository: a, tag: "1.30", digest: "NEW"}
          a.yaml | image: {digest: OLD, repository: a, tag: 1.2} | image: {digest: NEW, repository: a, tag: '1.30'} | image: {digest: NEW, repository: a, tag: '1.30'}
          a.yaml | a::image: a~a::image_tag: 1.2@OLD | a::image: a~a::image_tag: 1.30@NEW | a::image: a~a::image_tag: 1.30@NEW
          a.yaml | images: [{name: 'a:1', newName: b, newTag: 1.2}] | images: [{name: 'a:1', newName: b, newTag: '1.30'}] | images: [{name: 'a:1', newName: b, newTag: 1.30@NEW}]
          a.yaml | image: ${I:-a:1.2} | image: ${I:-a:1.30} | image: ${I:-a:1.30@NEW}
          a.yaml | image: a:${T-1.2} | image: a:${T-1.30} | image: a:${T-1.30@NEW}
          a.yaml | b: ${I:-a:1.2@OLD} | b: ${I:-a:1.30@NEW} | b: ${I:-a:1.30@NEW}
          a.yaml | image: a~tag: ${T:-1.2} | image: a~tag: ${T:-1.30} | image: a~tag: ${T:-1.30}
          a.yaml | {image: a, tag: v1, digest: &'' } | {image: a, tag: '1.30', digest: &'' } | {image: a, tag: '1.30', digest: &'' }
          a.yaml | image: a:${T:-1.2}-slim | |
          a.yaml | image: a:${T:-1.2}@OLD | |
          a.yaml | services: {a: {image: 'a:${T:-1.2}', build: .}} | |
          a.yaml | a: {image: a, tag: &t 1.2}~b: {image: b, tag: *t, digest: OLD} | |
          a.yaml | a: {image: a, tag: &t 1.2}~b: {image: $b, tag: *t} | |
          a.yaml | a: {image: a, tag: 1, digest: &d OLD}~b: {image: a, tag: 1, digest: *d} | |
          a.yaml | {image: 'a:1.2', tag: 1.2, digest: OLD} | |
          a.yaml | image: a~digest: OLD~tag: 1.2 # docker-digest: ignore | |
          a.pp | docker::image { 'a': image_tag => 8, image_digest => '' } | docker::image { 'a': image_tag => '1.30', image_digest => '' } | docker::image { 'a': image_tag => '1.30', image_digest => 'NEW' }
          a.pp | docker::image { 'a': image_tag => '1.2', ensure => absent } | |
          Dockerfile | FROM a:${T:-1.2} AS b~FROM ${B:-b} | FROM a:${T:-1.30} AS b~FROM ${B:-b} | FROM a:${T:-1.30@NEW} AS b~FROM ${B:-b}
          """)
  void onlyTheTagAndTheDigestChange(String name, String before, String moved, String added) {
    assertThat(move(name, before, "1.30", false)).isEqualTo(moved == null ? before : moved);
    assertThat(move(name, before, "1.30", true)).isEqualTo(added == null ? before : added);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "1.2.3,1.2.10,1.2.10",
        "v1.2,v1.30,v1.30",
        "16,17,17",
        "07,08,'08'",
        "8_1,8_2,'8_2'",
        "2025-01-01,2026-01-01,'2026-01-01'"
      })
  void aTagIsQuotedIfYamlWouldChangeIt(String old, String tag, String written) {
    assertThat(move("a.yaml", "image: a~tag: " + old, tag, false))
        .isEqualTo("image: a~tag: " + written);
  }

  /** % starts the comment. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a.yaml | image: a:1 % track=minor~b_image: b:1 | 1 a {track=minor}; 2 b {}
          a.yaml | % track=patch exclude-tags='1\\.[0-9]{1,2}' # why~image: a:1 | 2 a {exclude-tags=1\\.[0-9]{1,2}, track=patch}
          a.yaml | image: a~tag: 1 % track=major~digest: OLD | 3 a {track=major}
          a.yaml | proxy: a:1 % track=major~db: b:5432 | 1 a {track=major}
          a.yaml | # image: a:1 % track=major~image: b:1 | 2 b {}
          a.yaml | % keeps this fresh~image: a:1 | 2 a {}
          a.pp | $image = 'a:1' /* docker-digest: track=minor */ | 1 a {track=minor}
          Dockerfile | % track=minor~FROM a:1~% track=none~ARG B=b:1 | 2 a {track=minor}; 4 b {track=none}
          a.container | [Container]~; docker-digest: track=minor~Image=r.example/a:1 | 3 r.example/a {track=minor}
          a.yaml | image: a:1 %\u00a0track=patch | 1 a {track=patch}
          .env | IMAGE=a:1 % track=minor | 1 a {track=minor}
          """)
  void aCommentSetsKeysForOneReference(String name, String text, String expected) {
    Sample sample = sample(name, text);
    assertThat(sample.occurrences())
        .extracting(
            each ->
                sample.source().lineAt(each.slot().start())
                    + " "
                    + each.image().repository().familiar()
                    + " "
                    + each.commentOptions().values())
        .containsExactly(expected.split("; "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a.yaml | image: a:1@OLD % trak=minor | 1 | did you mean "track"
          a.yaml | ~% track=minr~image: a:1 | 2 | did you mean "minor"
          a.yaml | image: a:1 % track minor | 1 | is not key=value
          a.yaml | image: a:1 % track=minor track=major | 1 | is set twice
          a.yaml | image: a:1 % track=minor include-tags=( | 1 | include-tags
          a.yaml | image: a:1 # docker_digest track=minor | 1 | must start with
          a.yaml | a: 1 % track=minor | 1 | applies to no image
          a.yaml | % track=minor | 1 | applies to no image
          a.yaml | a: ]~image: a:1 % track=minor | 1 | not valid YAML
          Dockerfile | FROM a:1 % track=minor | 1 | on the line above
          """)
  void aWrongCommentFailsAndItsReferenceStays(String name, String text, int line, String cause) {
    Sample sample = sample(name, text);
    assertThat(sample.findings()).containsExactly(line + " fails: config");
    assertThat(sample.occurrences().get(0).error()).hasMessageContaining(cause);
  }

  private static Sample sample(String name, String text) {
    return new Sample(name, "\ufeff" + text.replace("~", "\r\n").replace("%", "# docker-digest:"));
  }

  private static String move(String name, String text, String tag, boolean add) {
    Sample sample = sample(name, text);
    return Sample.abbreviated(Sample.moveAll(sample.source(), sample.occurrences(), tag, add))
        .replace("\r\n", "~");
  }
}
