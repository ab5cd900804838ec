package io.github.dockerdigest.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class Amd64LevelTest {
  private static final String V2 = "flags : fpu cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3";
  private static final String V3 = " avx avx2 bmi1 bmi2 f16c fma abm movbe xsave";
  private static final String V4 = " avx512f avx512bw avx512cd avx512dq avx512vl";

  @Test
  void aLevelNeedsAllOfItsFeaturesAndThoseOfTheLowerOnes() {
    assertThat(Stream.of("", V2, V2 + " avx avx2", V2 + V3, V2 + V4, V2 + V3 + V4))
        .map(Amd64Level::of)
        .containsExactly("v1", "v2", "v2", "v3", "v2", "v4");
  }
}
