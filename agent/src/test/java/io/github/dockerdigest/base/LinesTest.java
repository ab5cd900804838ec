package io.github.dockerdigest.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LinesTest {
  @Test
  void continuesAfterALineThatIsTooLong() throws IOException {
    Lines lines = new Lines(new ByteArrayInputStream("1234\n12345\n\nend".getBytes(UTF_8)), 4);

    assertThat(lines.next()).asString().isEqualTo("1234");
    assertThatThrownBy(lines::next).isInstanceOf(Lines.TooLong.class);
    assertThat(lines.next()).isEmpty();
    assertThat(lines.next()).asString().isEqualTo("end");
    assertThat(lines.next()).isNull();
  }
}
