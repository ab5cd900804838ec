package io.github.dockerdigest.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Lab;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceLinkTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          https://github.com/a/b.git        | bbbbbbb | https://github.com/a/b/compare/aaaaaaa...bbbbbbb
          https://github.com/a/b/           | aaaaaaa | https://github.com/a/b
          https://github.com/a/b            | v1      | https://github.com/a/b
          https://git.example/a/b           | bbbbbbb | https://git.example/a/b
          https://user:secret@git.example/a | bbbbbbb |
          javascript:alert(1)               | bbbbbbb |
          """)
  void aLinkShowsTheChangesIfTheSiteCanCompare(String source, String revision, String expected) {
    assertThat(link(source, revision).changesSince(link(source, "aaaaaaa")))
        .isEqualTo(Optional.ofNullable(expected));
  }

  private static SourceLink link(String source, String revision) {
    return SourceLink.of(
        Lab.json(
            "{'Labels':{'org.opencontainers.image.source':'%s','org.opencontainers.image.revision':'%s'}}",
            source, revision));
  }
}
