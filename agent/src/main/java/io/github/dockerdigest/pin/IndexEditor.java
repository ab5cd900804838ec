package io.github.dockerdigest.pin;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.TempDir;
import io.github.dockerdigest.pin.scan.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Applies the {@code pin} command's edits to the committed or the staged version of the files, so
 * that neither version picks up the user's other changes.
 */
record IndexEditor(PinResolver resolver, CrossFileRules rules) {
  /**
   * Edits the files in the index of {@code git}, and returns the updates made to each.
   *
   * @param files keyed by their path from the repository's root
   */
  Map<String, List<PinUpdate>> inIndex(Git git, Map<String, InputFile> files) {
    List<String> tracked = git.list("ls-files", "-z").stream().filter(files::containsKey).toList();
    Map<String, List<PinUpdate>> updatesByFile = new TreeMap<>();
    try (TempDir tree = TempDir.create()) {
      git.runWithInput(
          String.join("\0", tracked),
          "checkout-index",
          "--prefix=" + tree.path() + "/",
          "-z",
          "--stdin");
      for (String name : tracked) {
        Path copy = tree.path().resolve(name);
        if (!Files.isSymbolicLink(copy)) {
          edit(name, requireNonNull(files.get(name)), copy, updatesByFile);
        }
      }
      Path gitDirectory = Path.of(git.run("rev-parse", "--absolute-git-dir"));
      git.with("GIT_DIR", gitDirectory)
          .with("GIT_WORK_TREE", tree.path())
          .in(tree.path())
          .runWithInput(String.join("\0", updatesByFile.keySet()), "update-index", "-z", "--stdin");
      return updatesByFile;
    } catch (IOException e) {
      throw TempDir.failure(e);
    }
  }

  private void edit(
      String name, InputFile original, Path copy, Map<String, List<PinUpdate>> updatesByFile)
      throws IOException {
    Optional<ScannedFile> scanned = ScannedFile.read(original, copy).map(rules::apply);
    Optional<SourceFile> edited = scanned.flatMap(file -> file.edited(resolver));
    if (edited.isPresent()) {
      Files.write(copy, edited.get().bytes());
      // Git would miss an edit that keeps the size and happens within the same second.
      Files.setLastModifiedTime(copy, FileTime.fromMillis(1000));
      updatesByFile.put(
          name,
          scanned.orElseThrow().occurrences().stream()
              .flatMap(occurrence -> resolver.update(occurrence).stream())
              .toList());
    }
  }
}
