package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.sites.FileKind;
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

/** From the paths on the command line to the files to read, each once. */
final class FileSearch {
  private final Environment environment;
  private final Consumer<Entry> notes;
  private final Map<Path, Candidate> found = new LinkedHashMap<>();

  private FileSearch(Environment environment, Consumer<Entry> notes) {
    this.environment = environment;
    this.notes = notes;
  }

  /** What is passed over, or cannot be read, goes to {@code notes}. */
  static List<Candidate> in(List<Path> paths, Environment environment, Consumer<Entry> notes) {
    FileSearch search = new FileSearch(environment, notes);
    paths.forEach(path -> search.attempt(path.toString(), () -> search.named(path)));
    return List.copyOf(search.found.values());
  }

  private void named(Path path) throws IOException {
    Path real = path.toRealPath();
    if (Files.isDirectory(real)) {
      folder(path, real, Git.rootOf(real).isPresent());
      return;
    }
    Optional<FileKind> kind =
        FileKind.of(path.toAbsolutePath().toString()).or(() -> FileKind.of(real.toString()));
    if (kind.isPresent() && Files.isRegularFile(real)) {
      found.putIfAbsent(real, new Candidate(path.toString(), real, kind.get()));
    } else {
      notes.accept(
          Entry.skippedFile(
              path.toString(),
              "its name is not that of YAML, a manifest, a Dockerfile or a Quadlet unit"));
    }
  }

  private void folder(Path folder, Path boundary, boolean inGit) throws IOException {
    if (inGit) {
      Git git = new Git(folder.toRealPath(), environment);
      for (String name :
          new TreeSet<>(git.list("ls-files", "-z", "--cached", "--others", "--exclude-standard"))) {
        FileKind.of(boundary + "/" + name)
            .ifPresent(kind -> attempt(name, () -> file(folder.resolve(name), kind, boundary)));
      }
      return;
    }
    List<Path> children;
    try (Stream<Path> listing = Files.list(folder)) {
      children = listing.sorted().toList();
    }
    for (Path child : children) {
      if (Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)) {
        attempt(shown(child), () -> folder(child, boundary, Git.isRoot(child)));
      } else {
        FileKind.of(child.toAbsolutePath().toString())
            .ifPresent(kind -> attempt(shown(child), () -> file(child, kind, boundary)));
      }
    }
  }

  /** Git also lists what has been deleted, and a link may lead nowhere. */
  private void file(Path path, FileKind kind, Path boundary) throws IOException {
    if (!Files.isRegularFile(path)
        && (Files.exists(path) || Files.notExists(path) || Files.isSymbolicLink(path))) {
      return;
    }
    Path real = path.toRealPath();
    if (real.startsWith(boundary)) {
      found.putIfAbsent(real, new Candidate(shown(path), real, kind));
    } else {
      notes.accept(
          Entry.skippedFile(shown(path), "it links out of the folder; name it to follow the link"));
    }
  }

  private interface Step {
    void run() throws IOException;
  }

  private void attempt(String name, Step step) {
    try {
      step.run();
    } catch (IOException e) {
      notes.accept(Entry.failedFile(name, Document.failure("read", e)));
    } catch (InvalidPathException e) {
      String why = "Java cannot open this name in the present locale; set LC_ALL=C.UTF-8";
      notes.accept(Entry.failedFile(name, new AgentException(ErrorKind.CONFIG, why)));
    } catch (AgentException failure) {
      notes.accept(Entry.failedFile(name, failure));
    }
  }

  private static String shown(Path path) {
    String name = path.toString();
    return name.startsWith("./") ? name.substring(2) : name;
  }
}
