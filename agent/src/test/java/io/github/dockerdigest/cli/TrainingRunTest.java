package io.github.dockerdigest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrainingRunTest {
  /** A command that fails early would leave most of its classes out of the archive. */
  @Test
  void everyCommandSucceedsAgainstTheStub(@TempDir Path directory) throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();

    List<Integer> statuses =
        TrainingRun.runCommands(directory, new PrintStream(output, true, UTF_8));

    assertThat(statuses).as(output.toString(UTF_8)).containsOnly(0);
    assertThat(output.toString(UTF_8)).contains("in_sync").doesNotContain("\"kind\"");
  }
}
