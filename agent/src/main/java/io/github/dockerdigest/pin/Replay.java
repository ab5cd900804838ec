package io.github.dockerdigest.pin;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.sites.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Makes a run's moves again in another version of the files: the committed one, or the staged one.
 * Each version thus gets the new digests and nothing of the others.
 */
record Replay(Map<Reference, Move> moves, UnaryOperator<Document> guard) {
  /**
   * Edits the files in the index of {@code git}, and gives the moves that each one got.
   *
   * @param files by their path from the repository's root
   */
  Map<String, List<Move>> inIndex(Git git, Map<String, Candidate> files) {
    List<String> tracked = git.list("ls-files", "-z").stream().filter(files::containsKey).toList();
    Map<String, List<Move>> made = new TreeMap<>();
    try (Scratch tree = Scratch.create()) {
      git.feed(
          String.join("\0", tracked),
          "checkout-index",
          "--prefix=" + tree.path() + "/",
          "-z",
          "--stdin");
      for (String name : tracked) {
        Path copy = tree.path().resolve(name);
        if (!Files.isSymbolicLink(copy)) {
          edit(new Candidate(name, copy, requireNonNull(files.get(name)).kind()), made);
        }
      }
      Path gitDirectory = Path.of(git.run("rev-parse", "--absolute-git-dir"));
      git.with("GIT_DIR", gitDirectory)
          .with("GIT_WORK_TREE", tree.path())
          .in(tree.path())
          .feed(String.join("\0", made.keySet()), "update-index", "-z", "--stdin");
      return made;
    } catch (IOException e) {
      throw Scratch.failure(e);
    }
  }

  private void edit(Candidate copy, Map<String, List<Move>> made) throws IOException {
    Document document = Document.read(copy).map(guard).orElse(null);
    Map<Site, Digest> edits = document == null ? Map.of() : document.edits(moves);
    if (document != null && !edits.isEmpty()) {
      Files.write(copy.path(), document.source().with(edits).bytes());
      // An edit of the same size in the same second would look like none to git.
      Files.setLastModifiedTime(copy.path(), FileTime.fromMillis(1000));
      made.put(
          copy.name(),
          edits.keySet().stream().map(site -> requireNonNull(moves.get(site.image()))).toList());
    }
  }
}
