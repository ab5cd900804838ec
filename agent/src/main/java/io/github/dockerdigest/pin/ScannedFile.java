package io.github.dockerdigest.pin;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.pin.scan.Occurrence;
import io.github.dockerdigest.pin.scan.SourceFile;
import io.github.dockerdigest.pin.scan.Span;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** A file's content, and the images found in it. */
record ScannedFile(InputFile file, SourceFile source, List<Occurrence> occurrences) {
  private static final int SIZE_LIMIT = 8 << 20;
  private static final int OWNER_ONLY = 0600;
  static final String NOT_READ = "it is not text, or is larger than 8 MiB";

  /** Empty for a file that is binary or huge. */
  static Optional<ScannedFile> read(InputFile file) throws IOException {
    return read(file, file.path());
  }

  /** Reads a {@code copy} of the file as if it were in the file's place. */
  static Optional<ScannedFile> read(InputFile file, Path copy) throws IOException {
    List<SourceFile> composeFiles =
        file.path().endsWith(".env") ? composeFilesBeside(file.path()) : List.of();
    return decode(copy)
        .map(source -> new ScannedFile(file, source, file.kind().scan(source, composeFiles)));
  }

  /**
   * Returns the Compose files beside an {@code .env} file. They are read even if they are not to be
   * edited, because each may use its variables.
   */
  private static List<SourceFile> composeFilesBeside(Path env) throws IOException {
    List<SourceFile> files = new ArrayList<>();
    try (DirectoryStream<Path> siblings =
        Files.newDirectoryStream(env.resolveSibling("."), "*.{yaml,yml}")) {
      for (Path sibling : siblings) {
        if (Files.isRegularFile(sibling)) {
          decode(sibling).filter(file -> file.text().contains("services")).ifPresent(files::add);
        }
      }
    }
    return files;
  }

  private static Optional<SourceFile> decode(Path path) throws IOException {
    return Optional.of(bytesOf(path, SIZE_LIMIT + 1))
        .filter(all -> all.length <= SIZE_LIMIT)
        .flatMap(SourceFile::decode);
  }

  static AgentException failure(String verb, IOException cause) {
    return new AgentException(
        ErrorCode.FILE_IO_FAILED,
        "cannot %s the file: %s; check the path and its permissions"
            .formatted(verb, Text.cause(cause)),
        cause);
  }

  ScannedFile keeping(Predicate<Occurrence> wanted) {
    return new ScannedFile(file, source, occurrences.stream().filter(wanted).toList());
  }

  /** The file's content with the new tags and digests; empty if nothing changes. */
  Optional<SourceFile> edited(PinResolver resolver) {
    Map<Span, String> edits = new HashMap<>();
    occurrences.forEach(
        occurrence ->
            resolver
                .update(occurrence)
                .ifPresent(update -> edits.putAll(occurrence.edits(update.newTag(), update.to()))));
    return edits.isEmpty() ? Optional.empty() : Optional.of(source.with(edits));
  }

  /** Replaces the file atomically, and keeps its owner, mode and extended attributes. */
  void replace(SourceFile expected, SourceFile wanted) throws IOException {
    Path path = file.path();
    Path temporary = path.resolveSibling(".docker-digest-" + UUID.randomUUID());
    try {
      // Follow no links: a user who can write to the directory must not be able to redirect root to
      // another file.
      Files.copy(path, temporary, StandardCopyOption.COPY_ATTRIBUTES, NOFOLLOW_LINKS);
      Object mode = Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS);
      Files.setAttribute(temporary, "unix:mode", OWNER_ONLY, NOFOLLOW_LINKS);
      Files.write(temporary, wanted.bytes(), WRITE, TRUNCATE_EXISTING, NOFOLLOW_LINKS);
      try (FileChannel channel = FileChannel.open(temporary, NOFOLLOW_LINKS)) {
        Files.setAttribute(temporary, "unix:mode", mode, NOFOLLOW_LINKS);
        channel.force(true);
      }
      byte[] before = expected.bytes();
      if (!Arrays.equals(bytesOf(path, before.length + 1), before)) {
        throw new AgentException(
            ErrorCode.FILE_CHANGED, "another program changed the file during this run; run again");
      }
      Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  private static byte[] bytesOf(Path path, int maxBytes) throws IOException {
    try (InputStream content = Files.newInputStream(path)) {
      return content.readNBytes(maxBytes);
    }
  }
}
