package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.pin.scan.FileKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Expands the paths on the command line to the files to scan, without duplicates. */
final class FileSearch {
  private final Environment environment;
  private final Consumer<PinResult> notes;
  private final Map<Path, InputFile> found = new LinkedHashMap<>();

  private FileSearch(Environment environment, Consumer<PinResult> notes) {
    this.environment = environment;
    this.notes = notes;
  }

  /** Files that are skipped or cannot be read are reported to {@code notes}. */
  static List<InputFile> in(List<Path> paths, Environment environment, Consumer<PinResult> notes) {
    FileSearch search = new FileSearch(environment, notes);
    paths.forEach(path -> search.reportingErrors(path.toString(), () -> search.addArgument(path)));
    return List.copyOf(search.found.values());
  }

  private void addArgument(Path path) throws IOException {
    Path real = path.toRealPath();
    if (Files.isDirectory(real)) {
      addDirectory(path, real, Git.rootOf(real).isPresent());
      return;
    }
    Optional<FileKind> kind =
        FileKind.of(path.toAbsolutePath().toString()).or(() -> FileKind.of(real.toString()));
    if (kind.isPresent() && Files.isRegularFile(real)) {
      found.putIfAbsent(real, new InputFile(path.toString(), real, kind.get()));
    } else {
      notes.accept(
          PinResult.skippedFile(
              path.toString(),
              "by its name it is not YAML, a Puppet manifest, a Dockerfile, a Quadlet unit or an"
                  + " env file"));
    }
  }

  private void addDirectory(Path directory, Path root, boolean inGit) throws IOException {
    if (inGit) {
      Git git = new Git(directory.toRealPath(), environment);
      for (String name :
          new TreeSet<>(git.list("ls-files", "-z", "--cached", "--others", "--exclude-standard"))) {
        FileKind.of(root + "/" + name)
            .ifPresent(
                kind -> reportingErrors(name, () -> addFile(directory.resolve(name), kind, root)));
      }
      return;
    }
    List<Path> children;
    try (Stream<Path> listing = Files.list(directory)) {
      children = listing.sorted().toList();
    }
    for (Path child : children) {
      if (Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)) {
        reportingErrors(displayName(child), () -> addDirectory(child, root, Git.isRoot(child)));
      } else {
        FileKind.of(child.toAbsolutePath().toString())
            .ifPresent(
                kind -> reportingErrors(displayName(child), () -> addFile(child, kind, root)));
      }
    }
  }

  /** Skips deleted files, which git still lists, and dangling links. */
  private void addFile(Path path, FileKind kind, Path root) throws IOException {
    if (!Files.isRegularFile(path)
        && (Files.exists(path) || Files.notExists(path) || Files.isSymbolicLink(path))) {
      return;
    }
    Path real = path.toRealPath();
    if (real.startsWith(root)) {
      found.putIfAbsent(real, new InputFile(displayName(path), real, kind));
    } else {
      notes.accept(
          PinResult.skippedFile(
              displayName(path),
              "it links to a file outside the directory; pass it as an argument to follow the"
                  + " link"));
    }
  }

  private interface Step {
    void run() throws IOException;
  }

  private void reportingErrors(String name, Step step) {
    try {
      step.run();
    } catch (IOException e) {
      notes.accept(PinResult.failedFile(name, ScannedFile.failure("read", e)));
    } catch (InvalidPathException e) {
      String why = "Java cannot open this name in the current locale; set LC_ALL=C.UTF-8";
      notes.accept(PinResult.failedFile(name, new AgentException(ErrorCode.FILE_IO_FAILED, why)));
    } catch (AgentException failure) {
      notes.accept(PinResult.failedFile(name, failure));
    }
  }

  private static String displayName(Path path) {
    String name = path.toString();
    return name.startsWith("./") ? name.substring(2) : name;
  }
}
