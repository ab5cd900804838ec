package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComposeFilesTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          services: {web: {image: app}}                                       | true
          include: [sub/other.yaml]                                           | false
          include: [{path: [sub/old.yaml]}]                                   | true
          include: [sub/includes-other.yaml]                                  | false
          include: ["https://git.invalid/project.git"]                        | false
          services: {web: {extends: {file: sub/other.yaml, service: a}}}      | false
          services: {web: {extends: base, ports: !reset []}}                  | true
          {x-a: &a {env_file: sub/other.yaml}, services: {web: {<<: *a}}}     | false
          """)
  void anEditIsNoticedInEveryFileThatTheProjectRefersTo(String project, boolean unchanged)
      throws IOException {
    Files.createDirectory(directory.resolve("sub"));
    Files.writeString(directory.resolve("sub/old.yaml"), "services: {}");
    Files.writeString(directory.resolve("sub/includes-other.yaml"), "include: [other.yaml]");
    Instant created =
        changeTime(Files.writeString(directory.resolve("compose.yaml"), project)).plusNanos(1);
    Lab.await("the file system's clock has advanced")
        .until(
            () ->
                changeTime(Files.writeString(directory.resolve("sub/other.yaml"), "services: {}"))
                    .isAfter(created));
    ComposeService service =
        new ComposeService(
            "shop", "web", directory.toString(), List.of("compose.yaml"), List.of(), false);

    assertThat(new ComposeFiles(service).areUnchangedSince(created)).isEqualTo(unchanged);
  }

  private static Instant changeTime(Path file) throws IOException {
    return ((FileTime) Files.getAttribute(file, "unix:ctime")).toInstant();
  }
}
