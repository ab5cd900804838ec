package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Commits a run's edits from an index of its own, so that the user's changes stay as they are. */
final class Recorder {
  private static final List<String> UNFINISHED =
      List.of(
          "MERGE_HEAD",
          "CHERRY_PICK_HEAD",
          "REVERT_HEAD",
          "rebase-merge",
          "rebase-apply",
          "index.lock");

  private final Git git;
  private final Path gitDirectory;
  private final List<String> earlierEdits;
  private final @Nullable Publisher publisher;

  private Recorder(
      Git git, Path gitDirectory, List<String> earlierEdits, @Nullable Publisher publisher) {
    this.earlierEdits = earlierEdits;
    this.git = git;
    this.gitDirectory = gitDirectory;
    this.publisher = publisher;
  }

  /** Fails, before any file is edited, where no commit or push could follow. */
  static Recorder open(List<Path> paths, Environment environment, boolean push) {
    List<Path> real = paths.stream().map(Recorder::realPath).toList();
    List<Path> roots = real.stream().map(Recorder::rootOf).distinct().toList();
    if (roots.size() > 1) {
      throw cannotCommit("the paths are in several repositories; run once for each");
    }
    Git git = new Git(roots.get(0), environment);
    Path gitDirectory = Path.of(git.run("rev-parse", "--absolute-git-dir"));
    if (UNFINISHED.stream().anyMatch(name -> Files.exists(gitDirectory.resolve(name)))
        || !git.run("ls-files", "--unmerged").isEmpty()) {
      throw cannotCommit(
          "git is in the middle of a merge, a rebase or another command; finish that first");
    }
    if (git.attempt("rev-parse", "--verify", "HEAD").status() != 0) {
      throw cannotCommit("the branch has no commit yet; commit the files first");
    }
    if (git.attempt("var", "GIT_COMMITTER_IDENT").status() != 0) {
      throw cannotCommit(
          "git does not know who you are; set user.name and user.email with `git config`");
    }
    return new Recorder(
        git, gitDirectory, withUncommittedDigests(git, real), push ? Publisher.open(git) : null);
  }

  /** Throws where no commit was made. A later failure is part of the result. */
  Recorded record(List<Candidate> edited, Replay replay) {
    Map<String, Candidate> files = new TreeMap<>();
    edited.forEach(file -> files.put(git.directory().relativize(file.path()).toString(), file));
    List<String> notes = new ArrayList<>();
    earlierEdits.stream()
        .filter(name -> !files.containsKey(name))
        .map(
            name ->
                Text.printable(name)
                    + " has digests that were edited before this run; commit those yourself")
        .forEach(notes::add);
    String commit = null;
    try (Scratch scratch = Scratch.create()) {
      Git committed = git.with("GIT_INDEX_FILE", scratch.path().resolve("committed"));
      committed.run("read-tree", "HEAD");
      Map<String, List<Move>> made = replay.inIndex(committed, files);
      files.forEach(
          (name, file) -> {
            if (!made.containsKey(name)) {
              notes.add(
                  Text.printable(file.name())
                      + " is edited but not committed: the last commit does not have its"
                      + " references");
            }
          });
      files.keySet().retainAll(made.keySet());
      if (!made.isEmpty()) {
        String staged = stagedEntries(scratch, replay, files);
        commit(committed, CommitMessage.of(made), notes);
        commit = git.run("rev-parse", "HEAD");
        git.feed(staged, "update-index", "-z", "--index-info");
        git.attempt("update-index", "-q", "--refresh");
      }
      return publisher == null ? new Recorded(commit, false, notes, null) : publisher.push(notes);
    } catch (AgentException failure) {
      if (commit == null && !files.isEmpty()) {
        throw failure;
      }
      return new Recorded(commit, false, notes, ErrorInfo.of(failure));
    }
  }

  /** The user's index needs the new digests too, or it would stage their reversal. */
  private String stagedEntries(Scratch scratch, Replay replay, Map<String, Candidate> files) {
    Path copy = scratch.path().resolve("staged");
    try {
      Files.copy(gitDirectory.resolve("index"), copy);
    } catch (IOException e) {
      throw Scratch.failure(e);
    }
    Git staged = git.with("GIT_INDEX_FILE", copy);
    Set<String> changed = replay.inIndex(staged, files).keySet();
    return staged.list("ls-files", "-z", "--stage").stream()
        .filter(entry -> changed.contains(entry.substring(entry.indexOf('\t') + 1)))
        .map(entry -> entry + "\0")
        .collect(Collectors.joining());
  }

  /** Git can also fail once the commit is made, as when a later hook hangs. */
  private static void commit(Git committed, String message, List<String> notes) {
    try {
      committed.feed(message, "commit", "--quiet", "--file=-");
    } catch (AgentException failure) {
      if (!committed.run("write-tree").equals(committed.run("rev-parse", "HEAD^{tree}"))) {
        throw failure;
      }
      notes.add("the commit was made, and then " + failure.getMessage());
    }
  }

  /** As after a run without {@code --commit}, which leaves this one nothing to do. */
  private static List<String> withUncommittedDigests(Git git, List<Path> paths) {
    Stream<String> diff =
        Stream.of(
            "diff", "HEAD", "--name-only", "-z", "--no-textconv", "-Gsha256:[0-9a-f]{64}", "--");
    return git.list(
        Stream.concat(diff, paths.stream().map(path -> ":(literal)" + path))
            .toArray(String[]::new));
  }

  private static Path realPath(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException e) {
      throw Document.failure("read", e).within(Text.printable(path.toString()));
    }
  }

  private static Path rootOf(Path real) {
    return Git.rootOf(real)
        .orElseThrow(
            () ->
                cannotCommit(
                    Text.quoted(real.toString())
                        + " is not in a git repository; leave out --commit and --push"));
  }

  private static AgentException cannotCommit(String why) {
    return new AgentException(ErrorKind.CONFIG, "cannot commit: " + why);
  }
}
