package io.github.dockerdigest.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import java.util.List;

class PlatformFuzzTest extends FuzzTest {

  @Override
  protected List<byte[]> examples() {
    return texts(
        "linux/amd64/v3", "Linux/aarch64/8", "linux/armel", "linux/arm/v7", "windows/i386");
  }

  @Override
  protected List<byte[]> invalidExamples() {
    return texts("x".repeat(5000));
  }

  @Override
  protected boolean check(byte[] input) {
    return checkIfPresent(
        accepted(() -> Platform.parse(text(input))),
        platform -> {
          assertThat(Platform.parse(platform.toString())).isEqualTo(platform);
          assertThat(platform.runnable())
              .startsWith(platform)
              .allMatch(other -> other.os().equals(platform.os()));
        });
  }
}
