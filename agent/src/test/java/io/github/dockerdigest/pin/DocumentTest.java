package io.github.dockerdigest.pin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.sites.FileKind;
import io.github.dockerdigest.sites.Sample;
import io.github.dockerdigest.sites.Source;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocumentTest {
  @Test
  void aReaderSeesTheOldFileOrTheNewAndNeverAMix(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("Dockerfile"), "FROM a:1\n");
    Document read =
        Document.read(new Candidate("Dockerfile", file, FileKind.DOCKERFILE)).orElseThrow();

    try (InputStream openedBefore = Files.newInputStream(file)) {
      read.replace(read.source(), Sample.pinAll(read.source(), read.sites()));

      assertThat(openedBefore).hasContent("FROM a:1\n");
    }
    assertThat(file).content().startsWith("FROM a:1@sha256:");
  }

  @Test
  void whatAnEditorSavedDuringTheRunIsNotOverwritten(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("Dockerfile"), "FROM a:1\n");
    Document read =
        Document.read(new Candidate("Dockerfile", file, FileKind.DOCKERFILE)).orElseThrow();
    Source edited = Sample.pinAll(read.source(), read.sites());
    Files.writeString(file, "FROM a:1\nUSER nobody\n");

    assertThatThrownBy(() -> read.replace(read.source(), edited))
        .hasMessageContaining("something else changed it");

    assertThat(file).hasContent("FROM a:1\nUSER nobody\n");
    assertThat(folder.toFile().list()).containsExactly("Dockerfile");
  }
}
