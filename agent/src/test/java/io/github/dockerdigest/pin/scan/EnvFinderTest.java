package io.github.dockerdigest.pin.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvFinderTest {
  /** ~ ends a line. Each tag moves to 1.30, with --add. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a: {image: 'a:${T}'} | T=1.2 # note | a | T=1.30@NEW # note
          a: {image: 'a:$T'}, b: {image: 'a:${T:-1}'} | export T="1.2@OLD" | a | export T="1.30@NEW"
          a: &a {image: 'a:${T:?}'}, b: {<<: *a} | T=1.1~T=1.2 | a | T=1.1~T=1.30@NEW
          a: {image: '${R}/a:${T}'} | R=r.example~T=1.2 | r.example/a | R=r.example~T=1.30@NEW
          a: {image: '${I}:${T}'} | I=a~T=1.2 | a | I=a~T=1.30@NEW
          a: {image: '${R}/${I}'} | R=r.example~I=a:1.2 | r.example/a | R=r.example~I=a:1.30@NEW
          a: {image: '${WEB}'} | WEB='a:1.2' | a | WEB='a:1.30@NEW'
          a: {} | WEB_IMAGE=a:1.2~DB=db:5432~T=1.2 | a | WEB_IMAGE=a:1.30@NEW~DB=db:5432~T=1.2
          a: {} | IMAGE=a~IMAGE_TAG=1.2 | a | IMAGE=a~IMAGE_TAG=1.30
          a: {} | KEY="x~IMAGE=a:1.2~"~#IMAGE=a:1.2@OLD | |
          a: {image: 'a:${T}'}, b: {image: 'b:${T}'} | T=1.2 | T has several uses |
          a: {image: 'a:${T}', environment: ['V=${T}']} | T=1.2 | T has several uses |
          a: {image: 'a:${T}'} | T=1.2~URL=http://a/${T} | T has several uses |
          a: {image: 'a:${T}'}, b: {image: 'a:${T}-slim'} | T=1.2 | T has several uses |
          a: {image: 'a:${T}-slim'} | T=1.2 | Compose adds text after it |
          a: {image: 'a:${T:+1}'} | T=1.2 | Compose adds text after it |
          a: {image: '${R}/a:${T}'} | T=1.2 | it contains a variable or a template |
          a: {image: 'a:${T}', build: .} | T=1.2 | it is built here |
          a: {image: 'a:$${T}'} | T=1.2 | |
          """)
  void aVariableMovesOnlyIfItsImageIsCertain(
      String services, String before, String found, String after) {
    SourceFile env = new Sample(".env", before.replace("~", "\r\n")).source();
    SourceFile compose = new Sample("", "# ${T}\nservices: {" + services + "}").source();
    List<Occurrence> occurrences = FileKind.ENV.scan(env, List.of(compose));

    assertThat(occurrences)
        .extracting(
            each ->
                each.skipReason() == null
                    ? each.image().repository().familiar()
                    : each.skipReason().replaceFirst(";.*", ""))
        .isEqualTo(Stream.ofNullable(found).toList());
    assertThat(Sample.abbreviated(Sample.moveAll(env, occurrences, "1.30", true)))
        .isEqualTo((after == null ? before : after).replace("~", "\r\n"));
  }
}
