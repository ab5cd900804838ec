package io.github.dockerdigest.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import java.util.List;

class VersionTagFuzzTest extends FuzzTest {
  private static final VersionTag OTHER = VersionTag.parse("1.2.3-r4").orElseThrow();

  @Override
  protected List<byte[]> examples() {
    return texts("16.4", "v2.11.0", "21.0.4_7-jre", "bookworm-20250113", "1.0.20210914-r4-ls75");
  }

  @Override
  protected List<byte[]> invalidExamples() {
    return texts("latest", "19beta3", "v3.7.0-rc.3", "1.2-a/../b", "1.", "1".repeat(129));
  }

  @Override
  protected boolean check(byte[] input) {
    return checkIfPresent(
        VersionTag.parse(text(input)),
        version -> {
          // A tag from a registry's list goes into URLs, files and catalogs.
          assertThat(Reference.parse("app:" + version.text()).tag()).isEqualTo(text(input));
          assertThat(version.text()).startsWith(version.prefix());
          assertThat(version.variant().chars().filter(each -> each == '#'))
              .hasSameSizeAs(version.builds());
          assertThat(Integer.signum(VersionTag.ORDER.compare(version, OTHER)))
              .isEqualTo(-Integer.signum(VersionTag.ORDER.compare(OTHER, version)));
        });
  }
}
