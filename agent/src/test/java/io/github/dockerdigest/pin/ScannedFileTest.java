package io.github.dockerdigest.pin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.pin.scan.FileKind;
import io.github.dockerdigest.pin.scan.Sample;
import io.github.dockerdigest.pin.scan.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScannedFileTest {
  @Test
  void aReaderSeesTheOldFileOrTheNewAndNeverAMix(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("Dockerfile"), "FROM a:1\n");
    ScannedFile read =
        ScannedFile.read(new InputFile("Dockerfile", file, FileKind.DOCKERFILE)).orElseThrow();

    try (InputStream openedBefore = Files.newInputStream(file)) {
      read.replace(read.source(), Sample.pinAll(read.source(), read.occurrences()));

      assertThat(openedBefore).hasContent("FROM a:1\n");
    }
    assertThat(file).content().startsWith("FROM a:1@sha256:");
  }

  @Test
  void whatAnEditorSavedDuringTheRunIsNotOverwritten(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("Dockerfile"), "FROM a:1\n");
    ScannedFile read =
        ScannedFile.read(new InputFile("Dockerfile", file, FileKind.DOCKERFILE)).orElseThrow();
    SourceFile edited = Sample.pinAll(read.source(), read.occurrences());
    Files.writeString(file, "FROM a:1\nUSER nobody\n");

    assertThatThrownBy(() -> read.replace(read.source(), edited))
        .hasMessageContaining("another program changed the file");

    assertThat(file).hasContent("FROM a:1\nUSER nobody\n");
    assertThat(folder.toFile().list()).containsExactly("Dockerfile");
  }
}
